/* Makes two sides comparable that different tools named, such as `perf script` and ncflame. */
#ifndef NCFLAME_QUERY_COMPARE_NAMING_H
#define NCFLAME_QUERY_COMPARE_NAMING_H

#include "query/reshape.h"
#include "query/selection.h"

/*
 * If the sides got their names in different ways, reduces both to the frames that both can know,
 * and says so in `warnings`. It follows pairing_apply().
 * Returns whether the names differed.
 */
bool naming_reconcile(struct shape *shape, const struct selection *selection,
                      struct warnings *warnings);

#endif
