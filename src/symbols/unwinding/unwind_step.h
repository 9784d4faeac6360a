/* What the parts of the unwinder share. Each step takes the registers from a frame to its caller.
 */
#ifndef NCFLAME_SYMBOLS_UNWINDING_UNWIND_STEP_H
#define NCFLAME_SYMBOLS_UNWINDING_UNWIND_STEP_H

#include "symbols/maps.h"
#include "symbols/unwinding/backtrace.h"
#include "symbols/unwinding/calls.h"
#include "symbols/unwinding/expression.h"

enum step {
    STEP_CALLER,
    STEP_INTERRUPTED, /* by a signal, so its address is no return address */
    STEP_END,
    STEP_LOST,
    STEP_OTHER_STACK, /* Go: the caller is on a stack that was not copied */
};

/* A frame that is being left. It may be copied to try a step out. */
struct cursor {
    struct thread_state state;
    const struct maps *maps;
    uint64_t address; /* within the instruction that the frame is at */
    bool exact;       /* that instruction has yet to run; otherwise it is a call */
    bool guessed;     /* a step so far may have taken a stale word for a return address */
    bool is_vague;    /* the step found the calling function, but not which of its calls it was */
    bool has_skipped; /* the step passed over a caller, which is at `skipped`; 0 if unknown */
    uint64_t skipped;
    uint64_t sampled_frame_pointer;
};

static inline uint64_t cursor_stack_pointer(const struct cursor *cursor)
{
    return cursor->state.registers.values[cursor->state.processor->stack_pointer];
}

static inline uint64_t cursor_frame_pointer(const struct cursor *cursor)
{
    return cursor->state.registers.values[cursor->state.processor->frame_pointer];
}

/* Ends a step, with the caller's stack pointer. */
static inline enum step cursor_return(struct cursor *cursor, uint64_t return_address, uint64_t top)
{
    registers_set(&cursor->state.registers, cursor->state.processor->stack_pointer, top);
    registers_forget(&cursor->state.registers, cursor->state.processor->return_address);
    cursor->state.registers.pc = return_address;
    return STEP_CALLER;
}

/* unwind.c: by whichever of the ways below suits the code, or by its rules. */
enum step unwind_step(struct cursor *cursor);
enum step unwind_by_frame_pointer(struct cursor *cursor);

/* unwind_x86.c: for a file's code without rules, and for a sample whose instruction has run. */
enum step unwind_x86_without_rule(struct cursor *cursor, bool is_stub);
enum step unwind_x86_executed(struct cursor *cursor);

/* unwind_go.c */
enum step unwind_go(struct cursor *cursor, struct go_frame frame);

/* After STEP_OTHER_STACK, appends the callers from the kernel's chain. */
enum unwind_end unwind_go_join(const struct cursor *cursor, struct span chain,
                               struct address_list *out);

#endif
