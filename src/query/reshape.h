/* The effect of a query's steps on every stack of a profile, without copying any stack. */
#ifndef NCFLAME_QUERY_RESHAPE_H
#define NCFLAME_QUERY_RESHAPE_H

#include "base/progress.h"
#include "model/profile.h"
#include "query/lines/own_code.h"
#include "query/query.h"

struct shape {
    const struct stacks *stacks;
    struct frames *frames; /* extends those of the stacks, and gains the ones that steps make */

    uint32_t *frame_of; /* by frame: the one that takes its place */
    size_t frame_count;
    uint32_t stack_count; /* a profile that is still loading gains more */

    /* By stack. */
    bool *hidden;        /* its last frame is left out */
    uint8_t *dropped_by; /* the step, counted from 1, that drops its samples; or 0 */
    uint32_t *end;       /* where its samples now end; NULL while no stack is shortened */
    uint32_t *caller;    /* the stack that it now extends; NULL while that is always its parent */

    bool reversed; /* left to whoever reads the tree, as a reversed tree is much larger */
};

/* The shape that changes nothing. */
void shape_init(struct shape *shape, const struct stacks *stacks, struct frames *frames);
void shape_free(struct shape *shape);

bool shape_apply(struct shape *shape, const struct query *query, struct ownership *ownership,
                 struct progress *progress, struct error *error);

/*
 * A broken chain of frame pointers yields callers that lie in no module, more or fewer in each
 * sample. This leaves out those at the root of a stack, and makes one frame of any other run.
 */
void shape_merge_junk(struct shape *shape);

#define PROCESS_SUFFIX " (process)"

/* A process that is named like a function gets the suffix, or the two would merge. */
void shape_name_processes_apart(struct shape *shape);

/*
 * By frame: the name that it has in this shape, if no other frame has it. A stack of such frames
 * merges with no other. NO_ID for the rest, and for all if anything is hidden. The caller frees it.
 */
uint32_t *shape_sole_names(const struct shape *shape);

static inline uint32_t shape_end(const struct shape *shape, uint32_t stack)
{
    return shape->end ? shape->end[stack] : stack;
}

static inline uint32_t shape_caller(const struct shape *shape, uint32_t stack)
{
    return shape->caller ? shape->caller[stack] : stacks_at(shape->stacks, stack)->parent;
}

#endif
