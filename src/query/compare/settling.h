/* When a benchmark has had enough runs. doc/bench.md tells why stopping so makes no false alarms.
 */
#ifndef NCFLAME_QUERY_COMPARE_SETTLING_H
#define NCFLAME_QUERY_COMPARE_SETTLING_H

#include "query/analysis.h"

enum {
    LEAST_PAIRS = 5
};

/* `threshold` is a change that matters, as a share of the base; or infinite. */
bool runs_have_settled(const struct analysis *analysis, double threshold);

#endif
