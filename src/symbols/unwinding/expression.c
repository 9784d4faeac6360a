#include "symbols/unwinding/expression.h"

#include <dwarf.h>

enum {
    MOST_OPERANDS = 16
};

struct machine {
    struct thread_state *state;
    uint64_t stack[MOST_OPERANDS];
    size_t depth;
};

static bool push(struct machine *machine, uint64_t value)
{
    if (machine->depth == MOST_OPERANDS)
        return false;
    machine->stack[machine->depth++] = value;
    return true;
}

static bool push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
    const struct thread_state *state = machine->state;
    /* x86 numbers the program counter like the return address, and its PLT's rule uses that. */
    if (number == state->processor->return_address && state->processor->machine != EM_AARCH64)
        return push(machine, state->registers.pc + offset);
    return number < REGISTERS && (state->registers.known >> number & 1) &&
           push(machine, state->registers.values[number] + offset);
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_or:
        *left |= right;
        return true;
    case DW_OP_shl:
        *left = right < 64 ? *left << right : 0;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

/* These are the operations that compilers, linkers and assembly code use in unwinding rules. */
static bool apply(struct machine *machine, const Dwarf_Op *operation, uint64_t cfa)
{
    uint8_t atom = operation->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return push(machine, (uint64_t)atom - DW_OP_lit0);
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return push(machine, operation->number);
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return push_register(machine, (uint64_t)atom - DW_OP_breg0, operation->number);
    if (atom == DW_OP_bregx)
        return push_register(machine, operation->number, operation->number2);
    if (atom == DW_OP_call_frame_cfa)
        return push(machine, cfa);
    if (machine->depth == 0)
        return false;

    uint64_t *top = &machine->stack[machine->depth - 1];
    if (atom == DW_OP_deref)
        return thread_state_read(machine->state, *top, top);
    if (atom == DW_OP_plus_uconst)
        return combine(DW_OP_plus, top, operation->number);
    if (atom == DW_OP_dup)
        return push(machine, *top);
    machine->depth--;
    return atom == DW_OP_drop || (machine->depth > 0 && combine(atom, top - 1, *top));
}

bool expression_evaluate(struct thread_state *state, const struct recipe *recipe, uint64_t cfa,
                         uint64_t *value)
{
    struct machine machine = {.state = state};
    for (int32_t i = 0; i < recipe->offset; i++) {
        if (!apply(&machine, &recipe->operations[i], cfa))
            return false;
    }
    if (machine.depth)
        *value = machine.stack[machine.depth - 1];
    return machine.depth > 0;
}
