/* Samples in time. Times are nanoseconds from the first sample of each input. */
#ifndef NCFLAME_QUERY_TIME_TIMING_H
#define NCFLAME_QUERY_TIME_TIMING_H

#include "query/search.h"

struct interval {
    int64_t from;
    int64_t to; /* excluded */
};

static inline int64_t interval_length(struct interval interval)
{
    return interval.to - interval.from;
}

static inline int64_t interval_middle(struct interval interval)
{
    return interval.from + interval_length(interval) / 2;
}

static inline bool interval_has(struct interval interval, int64_t time)
{
    return time >= interval.from && time < interval.to;
}

/* The length of what two intervals share. */
static inline int64_t interval_overlap(struct interval a, struct interval b)
{
    int64_t from = MAX(a.from, b.from);
    int64_t to = MIN(a.to, b.to);
    return from < to ? to - from : 0;
}

/* An interval cut into equal columns. */
struct ruler {
    struct interval time;
    size_t columns;
};

/* The nearest column, for a time outside. */
size_t ruler_column_at(struct ruler ruler, int64_t time);
struct interval ruler_column(struct ruler ruler, size_t column);

struct bucket {
    double amount;
    double marked;
};

/* Which samples stand out. */
struct marks {
    const struct search *search; /* need not be active */
    bool self;                   /* only those that end in a match */
};

static inline bool marks_hold(struct marks marks, const struct analysis *analysis, uint32_t node)
{
    if (!marks.search->active)
        return false;
    return marks.self ? search_matches(marks.search, calltree_at(&analysis->tree, node)->label)
                      : search_in_stack(marks.search, node);
}

/* The time that the analysis covers. It is empty if the input has no time stamps. */
struct interval timing_whole(const struct selection *selection);

/* Time 0 in nanoseconds since 1970; NO_TIME unless one input is shown, and has a wall clock. */
int64_t timing_wall_origin(const struct selection *selection);

static inline enum run_state timing_state(const struct profile *profile,
                                          const struct sample *sample)
{
    return profile->series.items[sample->series].state;
}

/* The time of a sample that has one. That of an instant is empty. */
static inline struct interval timing_of(const struct profile *profile, const struct sample *sample)
{
    int64_t origin = profile->inputs.items[profile->series.items[sample->series].input].first_time;
    return (struct interval){sample->time - origin, sample_end(profile, sample) - origin};
}

/* The same for drawing, where an instant whose weight is elapsed time lasts that long. */
struct interval timing_spread(const struct analysis *analysis, const struct sample *sample);

/* Moves to the next sample in the tree that has a time. One that is on both sides comes once. */
static ALWAYS_INLINE bool timing_next(const struct analysis *analysis, struct selected *at)
{
    const struct sample *last = at->sample;
    do {
        if (!analysis_next(analysis, at))
            return false;
    } while (
        at->sample == last || at->sample->time == NO_TIME || !at->weight ||
        (analysis->selection.block_event && timing_of(analysis->profile, at->sample).from < 0));
    return true;
}

/* Whether a sample is of another recording, which the main one is compared with. */
static inline bool timing_is_base(const struct analysis *analysis, const struct selected *at)
{
    return at->side == SIDE_BASE && !analysis->selection.one_recording;
}

#endif
