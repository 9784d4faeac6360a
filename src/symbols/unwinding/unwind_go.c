/*
 * Go's frames are left by the sizes in its table. Its runtime does some of a goroutine's work on
 * the thread's own stack, and from there only frame pointers lead back to the goroutine's.
 */
#include "symbols/unwinding/unwind.h"
#include "symbols/unwinding/unwind_step.h"

/* What a signal handler pushes on aarch64: the link register, and padding. */
#define ARM64_INJECTED 16U

/* Stands for a caller that is known to be missing. */
#define UNKNOWN_ADDRESS 0U

/* In the copy of the stack */

/* On x86 the return address lies above the frame, and the saved frame pointer at its top. */
static enum step leave_x86(struct cursor *cursor, uint64_t top, uint32_t size)
{
    struct thread_state *state = &cursor->state;
    uint8_t word = state->processor->word_size;
    uint64_t record = top + size - word;
    uint64_t value = 0;
    bool has_record = size > 0 && (!cursor->exact || cursor_frame_pointer(cursor) == record);
    if (has_record && thread_state_read(state, record, &value))
        registers_set(&state->registers, state->processor->frame_pointer, value);
    return thread_state_read(state, top + size, &value)
               ? cursor_return(cursor, value, top + size + word)
               : STEP_LOST;
}

/* On aarch64 it lies at the bottom, and each frame pointer leads to the word below that. */
static enum step leave_arm64(struct cursor *cursor, uint64_t top, uint32_t size)
{
    struct thread_state *state = &cursor->state;
    uint64_t link = state->registers.values[state->processor->return_address];
    if (size == 0)
        return registers_has(&state->registers, state->processor->return_address)
                   ? cursor_return(cursor, link, top)
                   : STEP_LOST;
    uint64_t saved = top + size - sizeof link;
    if (top > state->stack_start)
        thread_state_read(state, top - sizeof link, &saved);
    registers_set(&state->registers, state->processor->frame_pointer, saved);
    return thread_state_read(state, top, &link) ? cursor_return(cursor, link, top + size)
                                                : STEP_LOST;
}

static bool is_arm64(const struct cursor *cursor)
{
    return cursor->state.processor->machine == EM_AARCH64;
}

static enum step leave(struct cursor *cursor, uint64_t top, uint32_t size)
{
    return (is_arm64(cursor) ? leave_arm64 : leave_x86)(cursor, top, size);
}

static enum step leave_injected(struct cursor *cursor, uint32_t size)
{
    struct thread_state *state = &cursor->state;
    uint64_t link = 0;
    if (leave(cursor, cursor_stack_pointer(cursor), size) != STEP_CALLER)
        return STEP_LOST;
    if (!is_arm64(cursor))
        return STEP_INTERRUPTED;
    if (!thread_state_read(state, cursor_stack_pointer(cursor), &link))
        return STEP_LOST;
    cursor_return(cursor, state->registers.pc, cursor_stack_pointer(cursor) + ARM64_INJECTED);
    registers_set(&state->registers, state->processor->return_address, link);
    return STEP_INTERRUPTED;
}

/* Leaves a frame that would start at `top`, if its return address shows that it does. */
static bool try_leave(struct cursor *cursor, uint64_t top, uint32_t size)
{
    struct cursor trial = *cursor;
    if (top < cursor_stack_pointer(cursor) || leave(&trial, top, size) != STEP_CALLER ||
        calls_fit(cursor->maps, trial.state.registers.pc, cursor->address) != FIT_EXACT)
        return false;
    *cursor = trial;
    return true;
}

/* A function that can switch stacks may not have done so, or the other stack may lie just above. */
static bool try_same_stack(struct cursor *cursor, uint32_t size)
{
    uint64_t above_record = cursor_frame_pointer(cursor) + cursor->state.processor->word_size;
    if (cursor->exact && try_leave(cursor, cursor_stack_pointer(cursor), size))
        return true;
    return size > 0 && try_leave(cursor, above_record - (is_arm64(cursor) ? 0 : size), size);
}

enum step unwind_go(struct cursor *cursor, struct go_frame frame)
{
    switch (frame.role) {
    case GO_ORDINARY:
        return leave(cursor, cursor_stack_pointer(cursor), frame.size);
    case GO_INJECTED:
        return leave_injected(cursor, frame.size);
    case GO_ROOT:
        return cursor->exact && try_leave(cursor, cursor_stack_pointer(cursor), frame.size)
                   ? STEP_CALLER
                   : STEP_END;
    default:
        return try_same_stack(cursor, frame.size) ? STEP_CALLER : STEP_OTHER_STACK;
    }
}

/* In the kernel's chain */

static uint64_t link_at(struct span chain, size_t index)
{
    uint64_t word = 0;
    if (index < chain.length / sizeof word)
        memcpy(&word, chain.data + index * sizeof word, sizeof word);
    return word;
}

static bool frame_at(const struct maps *maps, uint64_t address, struct go_frame *frame)
{
    const struct mapping *mapping = maps_find(maps, address);
    return mapping &&
           go_table_frame(binary_go(dso_binary(mapping->dso)), address + mapping->bias, frame);
}

/* The function that the function literal at `address` was written in; or 0. */
static uint64_t parent_of(const struct maps *maps, uint64_t address)
{
    const struct mapping *mapping = maps_find(maps, address);
    uint64_t parent = 0;
    return mapping && go_table_parent(binary_go(dso_binary(mapping->dso)), address + mapping->bias,
                                      &parent)
               ? parent - mapping->bias
               : 0;
}

/* An address in `function`: that of its call of `callee`, if it has just one; 0 if it has none. */
static uint64_t call_in(const struct maps *maps, uint64_t function, uint64_t callee)
{
    struct extent rest = calls_function_at(maps, function);
    uint64_t address = 0;
    enum fit best = FIT_NONE;
    for (enum fit fit; (fit = calls_next(maps, &rest, callee));) {
        if (fit >= best)
            address = fit == best ? function : rest.start - 1;
        best = MAX(best, fit);
    }
    return address;
}

/*
 * The last function in `out` may have no frame record, so that the chain passes over its caller
 * to `next`. The call before that names the caller; or, for systemstack, the literal that it runs.
 */
static void add_skipped_caller(const struct maps *maps, struct go_frame frame, uint64_t next,
                               struct address_list *out)
{
    uint64_t callee = ARRAY_LAST(*out);
    enum fit fit = calls_fit(maps, next, callee);
    if (fit == FIT_EXACT || (frame.size > 0 && fit != FIT_TAIL_CALL))
        return;
    uint64_t caller = calls_target(maps, next);
    if (!caller && frame.role == GO_SWITCH && out->count > 1)
        caller = parent_of(maps, out->items[out->count - 2]);
    uint64_t call = call_in(maps, caller, callee);
    if (call || fit == FIT_TAIL_CALL)
        ARRAY_PUSH(*out, call ? call : caller);
    else
        ARRAY_PUSH(*out, UNKNOWN_ADDRESS);
}

/* Appends the callers of the last frame in `out`, which the chain has from `index` on. */
static enum unwind_end follow_chain(const struct maps *maps, struct span chain, size_t index,
                                    struct address_list *out)
{
    for (size_t first = index;; index++) {
        struct go_frame frame = {.size = UINT32_MAX}; /* the vdso's code has frames */
        frame_at(maps, ARRAY_LAST(*out), &frame);
        uint64_t next = link_at(chain, index);
        if (frame.role == GO_ROOT)
            return UNWIND_WHOLE;
        /* Below a call from C, the chain may pass over any number of functions. */
        if (!maps_find(maps, next - 1) || (frame.role == GO_FOREIGN && index > first))
            return UNWIND_LOST;
        if (frame.role != GO_INJECTED && (index == first || frame.size == 0))
            add_skipped_caller(maps, frame, next, out);
        ARRAY_PUSH(*out, frame.role == GO_INJECTED ? next : next - 1);
    }
}

/* Where the chain goes on from the cursor's frame; 0 if it did not come that way. */
static size_t find_in_chain(const struct cursor *cursor, struct span chain)
{
    struct thread_state state = cursor->state;
    uint64_t record = cursor->sampled_frame_pointer;
    for (size_t index = 1; link_at(chain, index); index++) {
        if (record == cursor_frame_pointer(cursor))
            return index;
        if (link_at(chain, index) == cursor->address + 1)
            return index + 1;
        thread_state_read(&state, record, &record);
    }
    return 0;
}

enum unwind_end unwind_go_join(const struct cursor *cursor, struct span chain,
                               struct address_list *out)
{
    size_t index = find_in_chain(cursor, chain);
    return index ? follow_chain(cursor->maps, chain, index, out) : UNWIND_LOST;
}
