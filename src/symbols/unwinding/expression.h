/* The state of a sampled thread, and the values that unwinding rules compute from it. */
#ifndef NCFLAME_SYMBOLS_UNWINDING_EXPRESSION_H
#define NCFLAME_SYMBOLS_UNWINDING_EXPRESSION_H

#include "base/system/file_gap.h"
#include "symbols/unwinding/cfi.h"

struct registers {
    uint64_t values[REGISTERS];
    uint32_t known; /* bits by register */
    uint64_t pc;
};

static inline bool registers_has(const struct registers *registers, uint8_t number)
{
    return registers->known >> number & 1;
}

static inline void registers_set(struct registers *registers, uint8_t number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= 1U << number;
}

/* Its value stays, which for the stack pointer is then a lower bound. */
static inline void registers_forget(struct registers *registers, uint8_t number)
{
    registers->known &= ~(1U << number);
}

struct thread_state {
    const struct processor *processor;
    struct registers registers;
    uint64_t stack_start; /* the address of `stack` */
    struct span stack;
    struct file_gap *gap; /* the end of `stack`, if that is read on demand; or NULL */
    bool outgrown;        /* something was wanted from beyond the end of that copy */
};

/* Reads a word from the copy of the stack. */
static inline bool thread_state_read(struct thread_state *state, uint64_t address, uint64_t *value)
{
    /* Further than any frame is large, the address is junk, and a longer copy would not help. */
    enum {
        LARGEST_FRAME = 8 * 1024 * 1024
    };
    uint64_t offset = address - state->stack_start;
    size_t size = state->processor->word_size;
    if (offset >= state->stack.length || size > state->stack.length - offset) {
        state->outgrown |= offset < LARGEST_FRAME;
        return false;
    }
    file_gap_need(state->gap, (struct span){state->stack.data + offset, size});
    uint32_t half = 0;
    if (size == sizeof *value)
        memcpy(value, state->stack.data + offset, sizeof *value);
    else
        *value = *(uint32_t *)memcpy(&half, state->stack.data + offset, sizeof half);
    return true;
}

/* Evaluates a recipe's DWARF expression. False for one that needs what is not known. */
bool expression_evaluate(struct thread_state *state, const struct recipe *recipe, uint64_t cfa,
                         uint64_t *value);

#endif
