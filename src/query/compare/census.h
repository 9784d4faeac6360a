/* Which side of a comparison has which stacks, names and calls, in a shape as it now is. */
#ifndef NCFLAME_QUERY_COMPARE_CENSUS_H
#define NCFLAME_QUERY_COMPARE_CENSUS_H

#include "query/reshape.h"
#include "query/selection.h"

/* A set of sides has the bit `1 << side` for each. */
#define BOTH_SIDES (1U << SIDE_MAIN | 1U << SIDE_BASE)

struct census {
    struct shape *shape;
    uint32_t name_count;
    uint64_t total[SIDES];
    uint64_t (*self)[SIDES]; /* by stack */
    uint8_t *stack_sides;    /* those with samples in it or its callees */

    /* These leave out hidden frames. */
    uint8_t *name_sides;
    uint32_t *shown; /* by stack: itself, or else its nearest caller that is not hidden */
};

void census_init(struct census *census, struct shape *shape, const struct selection *selection);
void census_free(struct census *census);

/* To be called after frames were renamed or hidden. */
void census_update(struct census *census);

/* By stack, the sides on which its caller calls a function of its name. The caller frees it. */
uint8_t *census_call_sides(const struct census *census);

/* By name, the weight of the samples that end in it, or that have it. The caller frees it. */
uint64_t (*census_selves(const struct census *census))[SIDES];
uint64_t (*census_totals(const struct census *census))[SIDES];

static inline bool is_one_side(unsigned sides)
{
    return sides != 0 && sides != BOTH_SIDES;
}

static inline const struct frame *census_frame(const struct census *census, uint32_t stack)
{
    const struct shape *shape = census->shape;
    return frames_at(shape->frames, shape->frame_of[stacks_at(shape->stacks, stack)->label]);
}

static inline uint32_t census_name(const struct census *census, uint32_t stack)
{
    return stack == ROOT_STACK ? ROOT_NAME : census_frame(census, stack)->name;
}

static inline uint32_t census_caller(const struct census *census, uint32_t stack)
{
    return census->shown[shape_caller(census->shape, stack)];
}

#endif
