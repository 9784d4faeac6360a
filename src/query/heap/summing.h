/* Works out the totals of a heap profile. */
#ifndef NCFLAME_QUERY_HEAP_SUMMING_H
#define NCFLAME_QUERY_HEAP_SUMMING_H

#include "query/analysis.h"

struct heap_totals heap_totals_find(const struct analysis *analysis);

#endif
