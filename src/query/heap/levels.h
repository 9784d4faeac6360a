/* The live bytes over time, as the Timeline draws them. */
#ifndef NCFLAME_QUERY_HEAP_LEVELS_H
#define NCFLAME_QUERY_HEAP_LEVELS_H

#include "query/time/activity.h"

/* Sets each column of the activity to the most that is live in it, of what the filters keep. */
void heap_fill_levels(struct activity *activity, const struct analysis *analysis);

#endif
