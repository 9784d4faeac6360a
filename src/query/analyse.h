/* Runs a query, stage by stage. */
#ifndef NCFLAME_QUERY_ANALYSE_H
#define NCFLAME_QUERY_ANALYSE_H

#include "query/analysis.h"

/*
 * The analysis holds the samples that are there now, and is valid until the profile's are
 * rewritten. After a failure there is nothing to free. `progress` may be NULL.
 */
bool analysis_run(struct analysis *analysis, const struct profile *profile,
                  const struct query *query, struct progress *progress, struct error *error);

/* The same with caches that outlast it. */
bool analysis_run_with(struct analysis *analysis, const struct profile *profile,
                       const struct query *query, struct analysis_caches *caches,
                       struct progress *progress, struct error *error);

#endif
