#include "symbols/python/thread.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/system/remote.h"
#include "symbols/python/code.h"

enum {
    MOST_STATES = 4096,
    MOST_FRAMES = 2000, /* twice the usual limit of recursion */
    BLOCK_SIZE = 4096,  /* no more than a page */
    THREAD_NEXT = 8,
    LARGEST_PTHREAD = 2048, /* up to its list of robust mutexes */
    FIRST_NATIVE_OWNER = 3,
    REFERENCE_TAGS = 3, /* from 3.14 on, in a frame's references */
};

static bool has_cframes(const struct python_layout *layout)
{
    return layout->cframe_previous != 0;
}

/* The thread's state */

struct state {
    char head[PYTHON_OBJECT_HEAD];
    uint64_t frame; /* the innermost, once it has been read */
};

static bool read_state(struct state *state, const struct python_thread *thread, uint64_t address)
{
    const struct python_layout *layout = thread->layout;
    size_t size = MAX(layout->thread_id, layout->thread_native_id) + sizeof(uint64_t);
    return remote_read(thread->tid, address, state->head, size);
}

/*
 * A state names its thread by the address of a struct pthread. The kernel knows a member of that,
 * as glibc registers it for every thread. Under another libc, only 3.11 and later can tell.
 */
static bool is_own(const struct state *state, const struct python_thread *thread)
{
    const struct python_layout *layout = thread->layout;
    if (thread->robust_list)
        return thread->robust_list - python_member(state->head, layout->thread_id) <
               LARGEST_PTHREAD;
    return layout->thread_native_id &&
           python_member(state->head, layout->thread_native_id) == (uint64_t)thread->own_tid;
}

static bool read_innermost_frame(struct state *state, const struct python_thread *thread)
{
    const struct python_layout *layout = thread->layout;
    uint64_t first = python_member(state->head, layout->thread_frame);
    state->frame =
        has_cframes(layout) ? remote_word(thread->tid, first + layout->cframe_frame) : first;
    return state->frame != 0;
}

/* A thread has a state in each interpreter that it has entered, and one with frames is preferred.
 */
static bool find_state(struct state *found, struct python_thread *thread)
{
    const struct python_layout *layout = thread->layout;
    pid_t tid = thread->tid;
    if (read_state(found, thread, thread->state) && is_own(found, thread) &&
        read_innermost_frame(found, thread))
        return true;

    thread->state = 0;
    syscall(SYS_get_robust_list, tid, &thread->robust_list, &(size_t){0});
    size_t left = MOST_STATES;
    struct state state;
    for (uint64_t interpreter = remote_word(tid, thread->runtime + layout->runtime_interpreters);
         interpreter && left > 1;
         interpreter = remote_word(tid, interpreter + layout->interpreter_next), left--) {
        for (uint64_t at = remote_word(tid, interpreter + layout->interpreter_threads);
             left > 1 && read_state(&state, thread, at);
             at = python_member(state.head, THREAD_NEXT), left--) {
            if (!is_own(&state, thread))
                continue;
            *found = state;
            thread->state = at;
            if (read_innermost_frame(found, thread))
                return true;
        }
    }
    return thread->state != 0;
}

bool python_thread_is_known(struct python_thread *thread)
{
    struct state state;
    return find_state(&state, thread);
}

/* Its frames */

struct walk {
    const struct python_thread *thread;
    struct python_stack *stack;
    uint64_t frame;
    uint64_t cframe; /* 3.11 only: the part of the native frame that leads to `frame` */
    uint64_t block_start;
    char block[BLOCK_SIZE];
};

/* A call's frame mostly lies next to its caller's, so one read gets many. */
static bool read_frame(struct walk *walk, char *frame, size_t size)
{
    size_t offset = walk->frame % BLOCK_SIZE;
    uint64_t start = walk->frame - offset;
    if (offset + size > BLOCK_SIZE || !start)
        return remote_read(walk->thread->tid, walk->frame, frame, size);
    if (start != walk->block_start &&
        !remote_read(walk->thread->tid, start, walk->block, BLOCK_SIZE))
        return false;
    walk->block_start = start;
    memcpy(frame, walk->block + offset, size);
    return true;
}

static void add_call(struct walk *walk, const char *frame)
{
    const struct python_layout *layout = walk->thread->layout;
    uint64_t code = python_member(frame, layout->frame_code) & ~(uint64_t)REFERENCE_TAGS;
    uint64_t instruction = python_member(frame, layout->frame_instruction);
    int64_t offset = layout->version >= PYTHON_INLINES_CALLS
                         ? (int64_t)(instruction - code - layout->code_instructions)
                         : (int64_t)(int32_t)instruction * (layout->version == 10 ? 2 : 1);
    ARRAY_PUSH(walk->stack->frames, (struct python_frame){.code = code, .offset = offset});
}

/* A generator unlinks its frame before it leaves, so the native frames lead on instead. */
static void leave_cframe(struct walk *walk)
{
    const struct python_layout *layout = walk->thread->layout;
    pid_t tid = walk->thread->tid;
    ARRAY_PUSH(walk->stack->frames, (struct python_frame){.anchor = walk->cframe});
    walk->cframe = remote_word(tid, walk->cframe + layout->cframe_previous);
    walk->frame = remote_word(tid, walk->cframe + layout->cframe_frame);
}

/* From 3.12 on, each native frame of the evaluator holds a frame without a function. */
static bool step(struct walk *walk)
{
    const struct python_layout *layout = walk->thread->layout;
    char frame[PYTHON_OBJECT_HEAD];
    size_t size = MAX(layout->frame_instruction + sizeof(uint64_t), layout->frame_entry + 1U);
    if (!read_frame(walk, frame, size))
        return false;
    if (layout->version > PYTHON_INLINES_CALLS && frame[layout->frame_entry] >= FIRST_NATIVE_OWNER)
        ARRAY_PUSH(walk->stack->frames, (struct python_frame){.anchor = walk->frame});
    else
        add_call(walk, frame);
    walk->frame = python_member(frame, layout->frame_previous);
    if (layout->version == PYTHON_INLINES_CALLS && frame[layout->frame_entry])
        leave_cframe(walk);
    return true;
}

bool python_thread_walk(struct python_thread *thread, struct python_stack *stack)
{
    struct state state;
    stack->frames.count = 0;
    if (!find_state(&state, thread))
        return false;
    struct walk walk = {.thread = thread,
                        .stack = stack,
                        .frame = state.frame,
                        .cframe = python_member(state.head, thread->layout->thread_frame)};
    while (walk.frame && stack->frames.count < MOST_FRAMES) {
        if (!step(&walk))
            return false;
    }
    stack->is_cut = walk.frame != 0;
    return stack->is_cut || thread->layout->version < PYTHON_INLINES_CALLS ||
           stack->frames.count == 0 || ARRAY_LAST(stack->frames).anchor;
}
