/* Tells changes from noise. doc/comparing.md explains the method and its limits. */
#ifndef NCFLAME_QUERY_COMPARE_NOISE_H
#define NCFLAME_QUERY_COMPARE_NOISE_H

#include "query/analysis.h"

/* The chance of a false verdict on the total, and that of one on any function. */
#define FALSE_ALARM 0.01

/* A flagged change is at least this share of the base. */
#define LEAST_SHARE 0.005

void noise_build(struct noise *noise, const struct analysis *analysis);

/* The part of noise_judged_part() that is not worth inlining. */
struct costs noise_split_interrupts(const struct analysis *analysis, struct costs costs);

/*
 * The part of any costs that is judged. A function does not answer for the interrupts that it
 * suffered. What runs only in interrupts is judged if they changed as a whole.
 */
static inline struct costs noise_judged_part(const struct analysis *analysis, struct costs costs)
{
    bool has_interrupts = costs.side[SIDE_MAIN].interrupts || costs.side[SIDE_BASE].interrupts;
    return has_interrupts ? noise_split_interrupts(analysis, costs) : costs;
}

/* `function` is the one that the costs are part of, or NULL. */
enum verdict noise_judge(const struct analysis *analysis, struct costs costs,
                         const struct function *function, enum measure measure);

/* A function over all its callers. It is new or gone only if nothing of it is on the other side. */
enum verdict noise_judge_function(const struct analysis *analysis, const struct function *function,
                                  enum measure measure);

/*
 * Verdicts with intervals, which need repeated runs. Those of all functions hold at once, and so do
 * those of all lines.
 */
struct estimate noise_estimate_total(const struct analysis *analysis);
struct estimate noise_estimate_function(const struct analysis *analysis,
                                        const struct function *function, enum measure measure);
struct estimate noise_estimate_line(const struct analysis *analysis, struct costs costs,
                                    const struct variation *variation);

/* One frame. Where it alone proves nothing, it shares the verdict of its function if it moved at
 * least half as much. */
enum verdict noise_judge_frame(const struct analysis *analysis, struct costs costs, uint32_t name,
                               enum measure measure);

/* Whether a frame that changed may owe that to how the sides name the calls that lead to it. */
bool noise_is_only_in_the_path(const struct analysis *analysis, const struct function *function,
                               enum measure measure);

/* Whether the total is to be shown as changed. */
bool noise_total_is_notable(const struct analysis *analysis);

/* Whether a change is to be shown as one: it is not noise and, if unknown, not tiny. */
bool noise_is_notable(const struct analysis *analysis, struct costs costs, enum verdict verdict);

const char *verdict_name(enum verdict verdict);

#endif
