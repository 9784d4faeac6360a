/* Steps that x86 code has no rules for, made by reading the code itself. */
#include "symbols/unwinding/unwind_step.h"

enum {
    MOST_PUSHES = 16,
    SEARCHED_WORDS = 512, /* of the stack, for a return address */
    STUB_PUSHES = 2,      /* on the way to the dynamic linker */
};

/* Reading ahead must not count as wanting more than was copied. */
static uint64_t peek(const struct cursor *cursor, uint64_t address)
{
    struct thread_state state = {.processor = cursor->state.processor,
                                 .stack_start = cursor->state.stack_start,
                                 .stack = cursor->state.stack,
                                 .gap = cursor->state.gap};
    uint64_t word = 0;
    thread_state_read(&state, address, &word);
    return word;
}

static uint64_t slot_at(const struct cursor *cursor, size_t index)
{
    return cursor_stack_pointer(cursor) + (uint64_t)index * cursor->state.processor->word_size;
}

static enum fit fit_of_slot(const struct cursor *cursor, uint64_t slot)
{
    return calls_fit(cursor->maps, peek(cursor, slot), cursor->address);
}

/* Code without rules */

/* What the instructions that a function starts with have done, as far as they are understood. */
struct prologue {
    bool is_known;
    bool saves_frame_pointer;
    uint64_t depth; /* of the stack below the return address */
    size_t count;
    struct {
        uint8_t number;
        uint64_t depth;
    } pushes[MOST_PUSHES];
};

static struct prologue read_prologue(const struct cursor *cursor)
{
    struct extent function = calls_function_at(cursor->maps, cursor->address);
    struct prologue prologue = {.is_known = function.end != 0};
    if (cursor->exact &&
        calls_instruction_at(cursor->maps, cursor->address).kind == INSTRUCTION_RETURN)
        return (struct prologue){.is_known = true};
    for (uint64_t at = function.start; at < cursor->address && prologue.count < MOST_PUSHES;) {
        struct instruction instruction = calls_instruction_at(cursor->maps, at);
        prologue.saves_frame_pointer |= instruction.kind == INSTRUCTION_SET_FRAME;
        if (instruction.kind != INSTRUCTION_PUSH && instruction.kind != INSTRUCTION_GROW)
            break;
        prologue.depth += (uint64_t)instruction.distance;
        if (instruction.kind == INSTRUCTION_PUSH) {
            prologue.pushes[prologue.count].number = instruction.pushed;
            prologue.pushes[prologue.count++].depth = prologue.depth;
        }
        at += instruction.length;
    }
    return prologue;
}

static enum step return_through(struct cursor *cursor, uint64_t slot,
                                const struct prologue *prologue)
{
    const struct processor *processor = cursor->state.processor;
    for (size_t i = 0; i < prologue->count; i++) {
        uint64_t saved = slot - prologue->pushes[i].depth;
        uint8_t number = prologue->pushes[i].number;
        if (processor->preserved >> number & 1 && saved >= cursor_stack_pointer(cursor))
            registers_set(&cursor->state.registers, number, peek(cursor, saved));
    }
    return cursor_return(cursor, peek(cursor, slot), slot + processor->word_size);
}

static enum step guess(struct cursor *cursor, uint64_t slot, const struct prologue *prologue)
{
    cursor->guessed = true;
    return return_through(cursor, slot, prologue);
}

/* A stub only jumps on, or pushes numbers that are no addresses of code. */
static enum step leave_stub(struct cursor *cursor)
{
    for (size_t i = 0; i <= STUB_PUSHES; i++) {
        if (maps_find(cursor->maps, peek(cursor, slot_at(cursor, i)) - 1))
            return return_through(cursor, slot_at(cursor, i), &(struct prologue){0});
    }
    return STEP_LOST;
}

/* The first slot below `limit` that a call of this very function may have filled; or 0. */
static uint64_t search_slot(const struct cursor *cursor, uint64_t limit)
{
    for (size_t i = 0; i < SEARCHED_WORDS && slot_at(cursor, i) < limit; i++) {
        if (fit_of_slot(cursor, slot_at(cursor, i)) == FIT_EXACT)
            return slot_at(cursor, i);
    }
    return 0;
}

/*
 * In a function without a frame, the frame pointer is its caller's or none at all. So the places
 * that the return address may be in are tried, those with the best evidence first.
 */
enum step unwind_x86_without_rule(struct cursor *cursor, bool is_stub)
{
    if (is_stub)
        return leave_stub(cursor);
    struct prologue prologue = read_prologue(cursor);
    uint64_t top = cursor_stack_pointer(cursor);
    uint64_t expected = top + prologue.depth;
    uint64_t record = cursor_frame_pointer(cursor);
    uint64_t in_record = record + cursor->state.processor->word_size;
    enum fit record_fit = record >= top ? fit_of_slot(cursor, in_record) : FIT_NONE;
    if (prologue.saves_frame_pointer && record >= top)
        return unwind_by_frame_pointer(cursor);
    if (fit_of_slot(cursor, expected) == FIT_EXACT)
        return return_through(cursor, expected, &prologue);
    if (record_fit == FIT_EXACT)
        return unwind_by_frame_pointer(cursor);

    uint64_t found = search_slot(cursor, record_fit ? in_record : UINT64_MAX);
    if (found)
        return guess(cursor, found, &prologue);
    if (fit_of_slot(cursor, expected) && (prologue.is_known || !record_fit))
        return guess(cursor, expected, &prologue);
    /* Only where a thread starts does a frame pointer of 0 mean that there is no caller. */
    return record == 0 && cursor->exact ? STEP_LOST : unwind_by_frame_pointer(cursor);
}

/* Precise samples */

static enum fit try_step(struct cursor *cursor, uint64_t callee, enum step *step)
{
    *step = unwind_step(cursor);
    return *step == STEP_CALLER ? calls_fit(cursor->maps, cursor->state.registers.pc, callee)
                                : FIT_NONE;
}

/* Takes the step of whichever finds the better return address; of `likely` if neither does. */
static enum step choose_step(struct cursor *cursor, struct cursor likely, struct cursor other)
{
    enum step step = STEP_LOST;
    enum step other_step = STEP_LOST;
    bool is_likely =
        try_step(&likely, cursor->address, &step) >= try_step(&other, cursor->address, &other_step);
    *cursor = is_likely ? likely : other;
    return is_likely ? step : other_step;
}

/* The frame as it was at the call whose return address lies on top of the stack. */
static struct cursor undo_call(struct cursor cursor)
{
    cursor.address = peek(&cursor, slot_at(&cursor, 0)) - 1;
    cursor.exact = false;
    registers_set(&cursor.state.registers, cursor.state.processor->stack_pointer,
                  slot_at(&cursor, 1));
    return cursor;
}

static bool has_just_called(const struct cursor *cursor)
{
    uint64_t top = peek(cursor, slot_at(cursor, 0));
    if (!maps_find(cursor->maps, top))
        return false;
    struct extent function = calls_function_at(cursor->maps, cursor->address);
    return function.start < top && top <= function.end && fit_of_slot(cursor, slot_at(cursor, 0));
}

/* Whether a frame at this return address, with the cursor's registers, would return by `slot`. */
static bool returns_by(const struct cursor *cursor, uint64_t return_address, uint64_t slot)
{
    struct cursor caller = *cursor;
    caller.address = return_address - 1;
    caller.exact = false;
    return unwind_step(&caller) == STEP_CALLER && !caller.guessed &&
           cursor_stack_pointer(&caller) == slot + cursor->state.processor->word_size;
}

/* Looks in the function that was called to fill `slot` for a call that has just returned. */
static enum fit find_return_address(struct cursor *cursor, uint64_t slot)
{
    uint64_t target = calls_target(cursor->maps, peek(cursor, slot));
    struct extent rest = calls_function_at(cursor->maps, target);
    enum fit best = FIT_NONE;
    for (enum fit fit; (fit = calls_next(cursor->maps, &rest, cursor->address));) {
        if (fit < best || !returns_by(cursor, rest.start, slot))
            continue;
        cursor->is_vague = fit == best;
        cursor->state.registers.pc = rest.start;
        best = fit;
    }
    return best;
}

/*
 * The return address has been popped, so it is not in the copy. But the caller's own is, and names
 * the caller if that was called directly; its rules must then lead back to that very slot.
 */
static enum step leave_after_return(struct cursor *cursor)
{
    uint64_t top = cursor_stack_pointer(cursor);
    enum fit unpopped = fit_of_slot(cursor, top);
    for (size_t i = 0; i < SEARCHED_WORDS && unpopped != FIT_EXACT; i++) {
        if (find_return_address(cursor, slot_at(cursor, i))) {
            cursor->guessed = true;
            return cursor_return(cursor, cursor->state.registers.pc, top);
        }
    }
    enum step step = unpopped ? unwind_step(cursor) : STEP_LOST;
    cursor->guessed |= unpopped != FIT_EXACT;
    return step;
}

/*
 * The registers are mostly those from just after the instruction. Depending on the processor and
 * the kernel they may be from before it, or from a few instructions later.
 */
enum step unwind_x86_executed(struct cursor *cursor)
{
    struct instruction instruction = calls_instruction_at(cursor->maps, cursor->address);
    struct cursor after = *cursor;
    after.address += instruction.length;
    switch (instruction.kind) {
    case INSTRUCTION_DIRECT_CALL:
    case INSTRUCTION_INDIRECT_CALL:
        if (peek(cursor, slot_at(cursor, 0)) == after.address)
            *cursor = undo_call(*cursor);
        return unwind_step(cursor);
    case INSTRUCTION_RETURN:
        return leave_after_return(cursor);
    case INSTRUCTION_OTHER:
        return has_just_called(cursor) ? choose_step(cursor, *cursor, undo_call(*cursor))
                                       : unwind_step(cursor);
    default:
        return choose_step(cursor, after, has_just_called(cursor) ? undo_call(*cursor) : *cursor);
    }
}
