/* Tells changes from noise. doc/comparing.md explains the method and its limits. */
#ifndef NCFLAME_QUERY_COMPARE_NOISE_H
#define NCFLAME_QUERY_COMPARE_NOISE_H

#include "query/analysis.h"

void noise_build(struct noise *noise, const struct analysis *analysis);

/* Judges any costs, without their interrupts. `function` is the one that they are part of, or NULL.
 */
enum verdict noise_judge(const struct analysis *analysis, struct costs costs,
                         const struct function *function, enum measure measure);

/* A function over all its callers. It is new or gone only if nothing of it is on the other side. */
enum verdict noise_judge_function(const struct analysis *analysis, const struct function *function,
                                  enum measure measure);

/* One frame. Where it alone proves nothing, it shares in a change of its whole function. */
enum verdict noise_judge_frame(const struct analysis *analysis, struct costs costs, uint32_t name,
                               enum measure measure);

/* Whether a change is to be shown as one: it is not noise and, if unknown, not tiny. */
bool noise_is_notable(const struct analysis *analysis, struct costs costs, enum verdict verdict);

const char *verdict_name(enum verdict verdict);

#endif
