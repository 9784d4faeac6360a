/* What all functions of a comparison have in common, as when the machine was busier. */
#ifndef NCFLAME_QUERY_COMPARE_SHIFT_H
#define NCFLAME_QUERY_COMPARE_SHIFT_H

#include "query/analysis.h"

struct shift {
    double count_ratio; /* samples after to samples before, for a function that did not change */
    double scatter;     /* of functions around it, beyond counting noise: a log deviation */
};

/* `even` is the ratio of sample counts that equal amounts would give. */
struct shift shift_find(const struct analysis *analysis, double even);

/*
 * Marks the functions whose samples end mostly in the kernel, where a busy machine costs far more
 * than in the code that gave the shift. NULL if the kernel is most of the profile, and so gave the
 * shift itself. The caller frees the result.
 */
bool *shift_mark_kernel_work(const struct analysis *analysis);

#endif
