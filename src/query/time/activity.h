/* The weight of all threads over the whole time. Building it takes a pass over the samples. */
#ifndef NCFLAME_QUERY_TIME_ACTIVITY_H
#define NCFLAME_QUERY_TIME_ACTIVITY_H

#include "query/time/timing.h"

struct activity_rules {
    struct marks marks;
    size_t columns;
    size_t slots; /* into which the heat map cuts each period; 0 for no map */
};

/* All zeros is an activity of nothing. */
struct activity {
    struct activity_rules rules;
    struct ruler ruler;
    bool running_only; /* waits are left out, as with them every moment would weigh the same */
    bool has_marks;
    struct bucket *all;  /* by column; for blocks, the live bytes */
    struct bucket *base; /* the same for the recording that it is compared with; or NULL */

    int64_t period;     /* of the heat map: a second, unless the whole is too short; or 0 */
    struct bucket *map; /* by column, then by slot */
};

void activity_build(struct activity *activity, const struct analysis *analysis,
                    struct activity_rules rules);
void activity_free(struct activity *activity);

/* The time of a cell of the heat map; of all its periods, if the column spans several. */
struct interval activity_cell(const struct activity *activity, size_t column, size_t slot);

/*
 * The stretch that stands out most from the usual, or for a `rank` above 0 a later one: in marked
 * weight if there is any, otherwise in all. It is empty when there are no more.
 */
struct interval activity_burst(const struct activity *activity, const struct analysis *analysis,
                               size_t rank);

#endif
