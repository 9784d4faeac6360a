/* What an analysis finds out about the two sides of a comparison. */
#ifndef NCFLAME_QUERY_COMPARE_COMPARISON_H
#define NCFLAME_QUERY_COMPARE_COMPARISON_H

#include "query/functions.h"

enum verdict {
    VERDICT_NOISE,
    VERDICT_GREW,
    VERDICT_SHRANK,
    VERDICT_NEW,
    VERDICT_GONE,
    VERDICT_UNKNOWN, /* there are no sample counts to judge by */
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

struct cause {
    struct costs costs; /* its self cost, and the subtrees that came or went with it */
    bool has_subtrees;
    bool whole;    /* all of the function came or went, but for a remnant */
    bool notable;  /* those costs changed */
    bool unproven; /* one side lacks it, but only other functions' changes make that stand out */
};

struct causes {
    struct cause *of_function;
    uint32_t *charged;    /* by node: the node, itself or a caller, that takes its self cost */
    struct costs changed; /* the sum of the notable ones */
};

struct comparison {
    bool *in_interrupt; /* by the profile's stack, or NULL: see scope_mark_interrupts() */
    struct noise noise;
    struct causes causes;
};

/* Takes NULL too. */
void comparison_free(struct comparison *comparison);

#endif
