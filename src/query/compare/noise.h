/* Tells changes from noise. doc/comparing.md explains the method and its limits. */
#ifndef NCFLAME_QUERY_COMPARE_NOISE_H
#define NCFLAME_QUERY_COMPARE_NOISE_H

#include "query/functions.h"

struct analysis;

enum verdict {
    VERDICT_NOISE,
    VERDICT_GREW,
    VERDICT_SHRANK,
    VERDICT_NEW,
    VERDICT_GONE,
    VERDICT_UNKNOWN, /* there are no sample counts to judge by */
};

/* A function's self cost, or its total. */
enum measure {
    MEASURE_TOTAL,
    MEASURE_SELF,
    MEASURES,
};

struct noise {
    double count_ratio;  /* samples after to samples before, for a function that did not change */
    double shift;        /* the same in amounts: the factor that all functions share */
    double scatter;      /* of functions around the shift, beyond counting: a log deviation */
    double threshold;    /* in standard deviations of counting noise */
    double least_effect; /* the smallest relative change beyond the shift that is flagged */
    enum verdict total;

    bool *drifts_apart; /* by function, or NULL: the shift says little about it */

    /* With several runs, by function: the variance of the change, in shares of the base. */
    double (*run_variance)[MEASURES];
};

void noise_build(struct noise *noise, const struct analysis *analysis);
void noise_free(struct noise *noise);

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

static inline struct costs function_costs(const struct function *function, enum measure measure)
{
    return measure == MEASURE_SELF ? function->self : function->total;
}

#endif
