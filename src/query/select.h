/* Makes a query's selection: its events, times, threads and CPUs. */
#ifndef NCFLAME_QUERY_SELECT_H
#define NCFLAME_QUERY_SELECT_H

#include "query/selection.h"

/* Valid until the profile changes. Free it even after a failure. */
bool selection_build(struct selection *selection, const struct profile *profile,
                     const struct query *query, struct warnings *warnings, struct error *error);

#endif
