/* The live bytes over time, as the Timeline draws them. */
#ifndef NCFLAME_QUERY_HEAP_LEVELS_H
#define NCFLAME_QUERY_HEAP_LEVELS_H

#include "query/time/timing.h"

/* Sets each column to the most that is live in it, of what the filters keep. */
void heap_fill_levels(struct bucket *columns, struct ruler ruler, const struct analysis *analysis,
                      struct marks marks, bool of_base);

#endif
