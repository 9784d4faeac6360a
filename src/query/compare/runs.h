/* The spread between the repeated runs on each side of a comparison. */
#ifndef NCFLAME_QUERY_COMPARE_RUNS_H
#define NCFLAME_QUERY_COMPARE_RUNS_H

#include "query/analysis.h"

/* Sets the degrees of freedom, and the variances of the total and of the interrupts. */
void runs_measure_totals(struct spread *spread, const struct analysis *analysis);

/* Then those of the functions. */
void runs_measure_functions(struct spread *spread, const struct analysis *analysis,
                            bool with_interrupts);

#endif
