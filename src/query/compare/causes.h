/* Charges each cost of a comparison to the one function that would explain a change in it. */
#ifndef NCFLAME_QUERY_COMPARE_CAUSES_H
#define NCFLAME_QUERY_COMPARE_CAUSES_H

#include "query/analysis.h"

/* Needs the analysis's noise. */
struct causes causes_find(const struct analysis *analysis);

#endif
