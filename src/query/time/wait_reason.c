#include "query/time/wait_reason.h"

#define BUILT_ON_FUTEX (FRAME_WAIT_LOCK | FRAME_WAIT_CONDITION | FRAME_WAIT_JOIN)

/*
 * The innermost frame with a kind decides, so a read() that waits for the disk is "disk". Only a
 * runtime knows better, which builds one kind of wait on another.
 */
unsigned wait_kind_of_stack(const struct profile *profile, uint32_t stack)
{
    unsigned possible = FRAME_WAIT_KINDS;
    unsigned found = 0;
    for (; stack != ROOT_STACK; stack = stacks_at(&profile->stacks, stack)->parent) {
        uint32_t frame = stacks_at(&profile->stacks, stack)->label;
        unsigned flags = frames_at(&profile->frames, frame)->flags;
        unsigned kind = flags & (FRAME_WAIT_KINDS | FRAME_AWAITS_WORK);
        if (flags & FRAME_RUNTIME_WAIT)
            return kind;
        if (flags & FRAME_FUTEX && !kind)
            possible = BUILT_ON_FUTEX; /* a caller that is named "poll" is not the system call */
        if (found || !(kind & possible))
            continue;
        if (!(kind & BUILT_ON_FUTEX))
            return kind;
        found = kind;
    }
    return found;
}

unsigned wait_kind(const struct profile *profile, const struct sample *wait)
{
    bool is_preempted = profile->series.items[wait->series].state == STATE_PREEMPTED;
    return is_preempted ? 0 : wait_kind_of_stack(profile, wait->stack);
}

const char *wait_reason(unsigned kind)
{
    static const struct {
        unsigned kinds;
        const char *name;
    } reasons[] = {
        {FRAME_WAIT_LOCK, "lock"},   {FRAME_WAIT_CONDITION, "condition"},
        {FRAME_WAIT_SLEEP, "sleep"}, {FRAME_WAIT_DISK, "disk"},
        {FRAME_WAIT_READ, "read"},   {FRAME_WAIT_WRITE, "write"},
        {FRAME_WAIT_POLL, "poll"},   {FRAME_WAIT_CHILD | FRAME_WAIT_JOIN, "child"},
    };
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (kind & reasons[i].kinds)
            return reasons[i].name;
    }
    return NULL;
}
