/* Brings the two sides of a comparison to one scale. */
#ifndef NCFLAME_QUERY_COMPARE_NORMALIZATION_H
#define NCFLAME_QUERY_COMPARE_NORMALIZATION_H

#include "query/analysis.h"

/* Whether the weights of inputs without counts are evidently counts all the same. */
bool normalization_finds_counts(const struct selection *selection);

/* Sets the analysis's scale, once its ledger is there. */
bool normalization_apply(struct analysis *analysis, struct error *error);

#endif
