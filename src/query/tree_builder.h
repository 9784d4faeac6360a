/* Puts the selected samples, in their new shape, into the call tree or the ledger. */
#ifndef NCFLAME_QUERY_TREE_BUILDER_H
#define NCFLAME_QUERY_TREE_BUILDER_H

#include "query/analysis.h"

/* Fails only if the analysis's progress stops it. */
bool tree_build(struct analysis *analysis, struct error *error);

#endif
