/* Weight over time. Times are nanoseconds from the first sample of each input. */
#ifndef NCFLAME_QUERY_ACTIVITY_H
#define NCFLAME_QUERY_ACTIVITY_H

#include "query/search.h"

struct interval {
    int64_t from;
    int64_t to; /* excluded */
};

struct bucket {
    double amount;
    double marked; /* the part that the search matches */
};

/* A row of buckets: one thread, the other threads, or the base of a comparison. */
struct lane {
    uint32_t thread; /* or NO_ID */
    uint32_t threads;
    bool base;
    double amount;
    struct bucket *buckets;
};

struct activity_rules {
    const struct search *search; /* what to mark; need not be active */
    bool self;                   /* mark only the samples that end in a match */
    size_t columns;
    size_t most_lanes;
    size_t slots; /* into which the heat map cuts each period; 0 for no map */
};

/* All zeros is an activity of nothing. */
struct activity {
    struct activity_rules rules;
    struct interval whole;
    struct bucket *all; /* by column */
    struct bucket sum;
    ARRAY(struct lane) lanes;

    int64_t period;     /* of the heat map: a second, unless the whole is too short; or 0 */
    struct bucket *map; /* by column, then by slot */
};

/* The time that the analysis covers. It is empty if the input has no time stamps. */
struct interval activity_interval(const struct analysis *analysis);

void activity_build(struct activity *activity, const struct analysis *analysis,
                    struct activity_rules rules);
void activity_free(struct activity *activity);

struct interval activity_column(const struct activity *activity, size_t column);
size_t activity_column_at(const struct activity *activity, int64_t time);

/* The time of a cell of the heat map; of all its periods, if the column spans several. */
struct interval activity_cell(const struct activity *activity, size_t column, size_t slot);

/* What lies in an interval. */
struct bucket activity_within(const struct activity *activity, const struct analysis *analysis,
                              struct interval interval);

/*
 * The stretch that stands out most from the usual, or for a `rank` above 0 a later one: in marked
 * weight if there is any, otherwise in all. It is empty when there are no more.
 */
struct interval activity_burst(const struct activity *activity, const struct analysis *analysis,
                               size_t rank);

#endif
