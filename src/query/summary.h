/* An analysis in words, for titles and status lines. */
#ifndef NCFLAME_QUERY_SUMMARY_H
#define NCFLAME_QUERY_SUMMARY_H

#include "query/analysis.h"

/* The share that `costs` are of the chosen events before any filter. */
double summary_share(const struct analysis *analysis, struct costs costs);

/* Whether the stacks were inferred from a format that holds none. */
bool summary_is_estimated(const struct analysis *analysis);

/* Appends the name of one side's inputs: "a.perf", or "a.perf +2". */
void summary_append_inputs(struct buffer *out, const struct profile *profile, enum side side);

/* Appends the filters in force, apart from hiding the idle task: "time 1-2 s, focus decode". */
void summary_append_filters(struct buffer *out, const struct analysis *analysis);

#endif
