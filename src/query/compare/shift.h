/* What the functions of a comparison have in common, as when the machine was busier. */
#ifndef NCFLAME_QUERY_COMPARE_SHIFT_H
#define NCFLAME_QUERY_COMPARE_SHIFT_H

#include "query/functions.h"

/* The factor, in amounts. `count_ratio` is that of the sample counts for equal amounts. */
double shift_find(const struct functions *functions, double count_ratio);

#endif
