/* The part of a profile that an export holds. Unlike an analysis, it has several events. */
#ifndef NCFLAME_OUTPUT_EXCERPT_H
#define NCFLAME_OUTPUT_EXCERPT_H

#include "query/analysis.h"

#define NOTHING_TO_EXPORT "the filters leave nothing to export"

/* Must stay where it is. */
struct excerpt {
    const struct profile *profile;
    const struct query *query;
    struct selection selection; /* with all the series that are taken turned on */
    const char *default_event;
    bool has_off_cpu; /* its waits are that event, and not only a part of "wall" */
    struct frames frames;
    struct shape shape;
    struct line_table *lines;
    struct line_table own_lines;

    /* The inputs as one, on the clock of the first. Its counts are of all their samples. */
    struct recording recording;
    int64_t first_time; /* or NO_TIME */
    int64_t last_time;
    int64_t *shifts;          /* by input: what brings its times to that clock */
    uint32_t *shown;          /* by stack: the longest part of it whose last frame is not hidden */
    uint32_t *module_of_name; /* the first module with that last part, counted from 1; or 0 */
};

/* A sample, clipped to the time range. All zeros is the place before the first. */
struct excerpted {
    struct sample sample;
    const struct series *series;
    struct selected at;
    struct waker waker;
    struct block block;             /* if it is one */
    uint64_t weights[BLOCK_EVENTS]; /* that block's */
};

/*
 * Takes what a query selects, with every event unless it names some. Fails for a comparison. Free
 * it even then. `lines` and `progress` may be NULL.
 */
bool excerpt_of_query(struct excerpt *excerpt, const struct profile *profile,
                      const struct query *query, struct line_table *lines,
                      struct progress *progress, struct error *error);

/* Takes all of one input, whatever side it is on. */
void excerpt_of_input(struct excerpt *excerpt, const struct profile *profile, uint32_t input);

void excerpt_free(struct excerpt *excerpt);

bool excerpt_next(const struct excerpt *excerpt, struct excerpted *at);

static inline bool excerpt_has_series(const struct excerpt *excerpt, size_t series)
{
    return excerpt->selection.series[series].on[SIDE_MAIN];
}

static inline bool excerpt_has_input(const struct excerpt *excerpt, uint32_t input)
{
    return selection_uses(&excerpt->selection, input, SIDE_MAIN);
}

/* Whether a series of intervals in this state is taken. */
bool excerpt_has_state(const struct excerpt *excerpt, enum run_state state);

/* The stack without its last frame, and without those that are hidden before that. */
uint32_t excerpt_caller(const struct excerpt *excerpt, uint32_t stack);

/* The last frame of a stack, among the excerpt's `frames`. */
static inline uint32_t excerpt_frame(const struct excerpt *excerpt, uint32_t stack)
{
    return excerpt->shape.frame_of[stacks_at(&excerpt->profile->stacks, stack)->label];
}

/* The module of the last frame of a stack; NULL if no more than its name is known. */
const struct module *excerpt_module(const struct excerpt *excerpt, uint32_t stack);

#endif
