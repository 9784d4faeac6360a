/* The spread between the repeated runs on each side of a comparison. */
#ifndef NCFLAME_QUERY_COMPARE_RUNS_H
#define NCFLAME_QUERY_COMPARE_RUNS_H

#include "query/analysis.h"

/*
 * Adds the variance of each function's change to `variances`, and returns that of the total's.
 * Changes are shares of the base. A function is measured by its share of each run, so that a run
 * that was slower throughout widens only the total.
 */
double runs_measure(double (*variances)[MEASURES], const struct analysis *analysis);

#endif
