#include "symbols/unwind.h"

enum {
    MOST_FRAMES = 16 * 1024, /* more than the largest copy of a stack can hold */
    /* Of x0 in the signal frame of aarch64: after siginfo, the head of ucontext, and an address. */
    ARM64_SAVED_REGISTERS = 128 + 176 + 8,
};

enum step {
    STEP_CALLER,
    STEP_INTERRUPTED, /* by a signal, so its address is no return address */
    STEP_END,
    STEP_LOST,
};

static bool is_known(const struct registers *registers, uint8_t number)
{
    return registers->known >> number & 1;
}

static void set(struct registers *registers, uint8_t number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= 1U << number;
}

/* Its value stays, which for the stack pointer is then a lower bound. */
static void forget(struct registers *registers, uint8_t number)
{
    registers->known &= ~(1U << number);
}

/* A recipe's value, or the address where that is saved. */
static bool evaluate(struct thread_state *state, const struct recipe *recipe, uint64_t cfa,
                     uint64_t *value)
{
    if (recipe->base == FROM_EXPRESSION)
        return expression_evaluate(state, recipe, cfa, value);
    if (recipe->base != FROM_CFA && !is_known(&state->registers, recipe->base))
        return false;
    *value = (recipe->base == FROM_CFA ? cfa : state->registers.values[recipe->base]) +
             (uint64_t)recipe->offset;
    return true;
}

/* Where only a bound of the stack pointer is known, the place of the frame's record tells more. */
static bool find_cfa(struct thread_state *state, const struct unwind_rule *rule, uint64_t *cfa)
{
    const struct processor *processor = state->processor;
    struct registers *registers = &state->registers;
    if (is_known(registers, processor->stack_pointer))
        return evaluate(state, &rule->cfa, 0, cfa);

    uint64_t bound = registers->values[processor->stack_pointer];
    uint64_t record = registers->values[processor->frame_pointer];
    bool has_record = is_known(registers, processor->frame_pointer) && record >= bound;
    set(registers, processor->stack_pointer, bound);
    for (size_t i = 0; i < rule->count && has_record; i++) {
        const struct recipe *saved = &rule->registers[i];
        if (saved->target == processor->frame_pointer && saved->base == FROM_CFA) {
            *cfa = record - (uint64_t)saved->offset;
            return true;
        }
    }
    return evaluate(state, &rule->cfa, 0, cfa);
}

static enum step follow_rule(struct thread_state *state, const struct unwind_rule *rule)
{
    const struct processor *processor = state->processor;
    struct registers *registers = &state->registers;
    uint64_t cfa = 0;
    if (rule->is_outermost)
        return STEP_END;
    if (!find_cfa(state, rule, &cfa))
        return STEP_LOST;

    /* All recipes speak of the old registers. */
    uint64_t values[REGISTERS];
    uint32_t found = 0;
    uint32_t lost = 0;
    for (size_t i = 0; i < rule->count; i++) {
        const struct recipe *recipe = &rule->registers[i];
        bool ok = evaluate(state, recipe, cfa, &values[i]);
        /* An epilogue's rules still tell where a register was, after it has been popped. */
        if (ok && recipe->in_memory && values[i] < state->stack_start)
            continue;
        ok = ok && (!recipe->in_memory || thread_state_read(state, values[i], &values[i]));
        *(ok ? &found : &lost) |= 1U << recipe->target;
    }
    set(registers, processor->stack_pointer, cfa);
    for (size_t i = 0; i < rule->count; i++) {
        if (found >> rule->registers[i].target & 1)
            set(registers, rule->registers[i].target, values[i]);
    }
    registers->known &= ~lost;
    if (!is_known(registers, processor->return_address))
        return STEP_LOST;
    return rule->is_signal_frame ? STEP_INTERRUPTED : STEP_CALLER;
}

/* The frame pointer leads to the one before it, and the return address follows that. */
static enum step follow_frame_pointer(struct thread_state *state)
{
    const struct processor *processor = state->processor;
    struct registers *registers = &state->registers;
    uint64_t record = registers->values[processor->frame_pointer];
    uint64_t next = 0;
    uint64_t caller = 0;
    if (!is_known(registers, processor->frame_pointer))
        return STEP_LOST;
    if (record == 0)
        return STEP_END;
    if (record < registers->values[processor->stack_pointer] ||
        !thread_state_read(state, record, &next) ||
        !thread_state_read(state, record + processor->word_size, &caller))
        return STEP_LOST;
    set(registers, processor->stack_pointer, record + (uint64_t)2 * processor->word_size);
    set(registers, processor->frame_pointer, next);
    set(registers, processor->return_address, caller);
    if (processor->machine == EM_AARCH64)
        forget(registers, processor->stack_pointer); /* the record may lie anywhere in the frame */
    return STEP_CALLER;
}

static uint64_t function_at(const struct mapping *mapping, uint64_t address)
{
    return binary_function_start(dso_binary(mapping->dso), address + mapping->bias);
}

/*
 * Whether the aarch64 code at `pc` has yet to make a frame record. That would hold the link
 * register's address, and a later call would have left one in the function itself there.
 */
static bool lacks_record(const struct maps *maps, uint64_t pc, uint64_t link, uint64_t saved)
{
    link = unwind_strip_signature(maps, link);
    const struct mapping *callee = maps_find(maps, pc);
    const struct mapping *caller = maps_find(maps, link - 1);
    if (!callee || !caller || link == unwind_strip_signature(maps, saved))
        return false;
    return caller->dso != callee->dso || function_at(caller, link - 1) != function_at(callee, pc);
}

/* For code without a rule, such as the vdso of aarch64. */
static enum step guess_caller(struct thread_state *state, const struct maps *maps)
{
    const struct processor *processor = state->processor;
    struct registers *registers = &state->registers;
    if (processor->machine != EM_AARCH64 || !is_known(registers, processor->return_address))
        return follow_frame_pointer(state);
    uint64_t saved = 0;
    thread_state_read(state, registers->values[processor->frame_pointer] + sizeof saved, &saved);
    if (!lacks_record(maps, registers->pc, registers->values[processor->return_address], saved))
        return follow_frame_pointer(state);
    forget(registers, processor->stack_pointer); /* it may have made room for variables */
    return STEP_CALLER;
}

/* A stub only jumps on, so the return address is where the call put it. */
static enum step leave_stub(struct thread_state *state)
{
    const struct processor *processor = state->processor;
    struct registers *registers = &state->registers;
    uint64_t top = registers->values[processor->stack_pointer];
    uint64_t caller = 0;
    if (processor->machine != EM_AARCH64 && thread_state_read(state, top, &caller)) {
        set(registers, processor->stack_pointer, top + processor->word_size);
        set(registers, processor->return_address, caller);
    }
    return is_known(registers, processor->return_address) ? STEP_CALLER : STEP_LOST;
}

/* The kernel's trampoline has no rules, so the registers are taken from where it saves them. */
static enum step leave_arm64_signal(struct thread_state *state)
{
    struct registers *registers = &state->registers;
    uint64_t saved = registers->values[state->processor->stack_pointer] + ARM64_SAVED_REGISTERS;
    for (uint8_t number = 0; number < REGISTERS; number++, saved += sizeof saved) {
        if (!thread_state_read(state, saved, &registers->values[number]))
            return STEP_LOST;
    }
    registers->known = UINT32_MAX;
    return thread_state_read(state, saved, &registers->pc) ? STEP_INTERRUPTED : STEP_LOST;
}

static bool is_stub(const struct mapping *mapping, uint64_t address)
{
    const struct symbol *symbol = binary_symbol(dso_binary(mapping->dso), address + mapping->bias);
    return symbol && (symbol->flags & SYMBOL_STUB);
}

/* `address` is the frame's, and `exact` says that no call was made from there. */
static enum step leave_frame(struct thread_state *state, const struct maps *maps,
                             const struct mapping *mapping, uint64_t address, bool exact)
{
    struct binary *binary = dso_binary(mapping->dso);
    const struct unwind_rule *rule = binary->file.machine == state->processor->machine
                                         ? binary_rule(binary, address + mapping->bias)
                                         : NULL;
    enum step step = STEP_LOST;
    if (rule)
        step = follow_rule(state, rule);
    else if (exact && is_stub(mapping, address))
        step = leave_stub(state);
    else
        step = guess_caller(state, maps);
    /* Code that could not be read may have had other uses for its frame pointer. */
    if (step == STEP_END && !binary->file.elf && mapping->dso->kind != DSO_JIT)
        return STEP_LOST;

    struct registers *registers = &state->registers;
    registers->pc = registers->values[state->processor->return_address];
    forget(registers, state->processor->return_address);
    return step == STEP_CALLER && registers->pc == 0 && rule ? STEP_END : step;
}

enum unwind_end unwind(struct thread_state *state, const struct maps *maps,
                       struct address_list *out)
{
    struct registers *registers = &state->registers;
    uint8_t stack_pointer = state->processor->stack_pointer;
    bool arm = state->processor->machine == EM_AARCH64;
    bool in_vdso = false;
    enum step step = STEP_INTERRUPTED;
    for (size_t count = 0; count < MOST_FRAMES && step <= STEP_INTERRUPTED; count++) {
        bool exact = step == STEP_INTERRUPTED;
        uint64_t pc = arm && !exact ? unwind_strip_signature(maps, registers->pc) : registers->pc;
        uint64_t address = exact ? pc : pc - 1;
        uint64_t top = registers->values[stack_pointer];
        const struct mapping *mapping = maps_find(maps, address);
        if (!mapping && count == 0)
            ARRAY_PUSH(*out, address);
        if (!mapping)
            return UNWIND_LOST;

        /* The vdso calls nothing outside itself, so a return into it is a signal handler's. */
        bool signal = arm && !exact && !in_vdso && mapping->dso->kind == DSO_VDSO;
        in_vdso = mapping->dso->kind == DSO_VDSO;
        state->outgrown = false;
        step =
            signal ? leave_arm64_signal(state) : leave_frame(state, maps, mapping, address, exact);
        /* No call came from a trampoline: its address is its start. */
        ARRAY_PUSH(*out, signal || step == STEP_INTERRUPTED ? pc : address);
        if (step == STEP_CALLER && registers->values[stack_pointer] + exact <= top)
            step = STEP_LOST; /* it would go round in circles */
    }
    if (step == STEP_END)
        return UNWIND_WHOLE;
    return state->outgrown ? UNWIND_OUTGROWN : UNWIND_LOST;
}

bool unwind_is_frameless(const struct maps *maps, uint64_t pc, uint64_t link, uint64_t saved)
{
    const struct mapping *mapping = maps_find(maps, pc);
    if (!mapping)
        return false;
    const struct unwind_rule *rule = binary_rule(dso_binary(mapping->dso), pc + mapping->bias);
    if (rule && !rule->sets_return_address)
        return !rule->is_outermost;
    /* A prologue saves the link register some instructions before it sets the frame pointer. */
    return (!rule && is_stub(mapping, pc)) || lacks_record(maps, pc, link, saved);
}

uint64_t unwind_strip_signature(const struct maps *maps, uint64_t address)
{
    /* It takes the bits above the address space, whose size the kernel was configured with. */
    static const unsigned sizes[] = {52, 48, 47, 42, 39};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint64_t bare = address & ((UINT64_C(1) << sizes[i]) - 1);
        if (maps_find(maps, bare - 1))
            return bare;
    }
    return address;
}
