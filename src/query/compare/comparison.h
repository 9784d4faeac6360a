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

/* How repeated runs vary. Each variance is that of a change, in shares of the base. */
struct spread {
    uint32_t freedom; /* degrees of it; 0 if no side has a second run */
    double total;
    double interrupts;
    double (*functions)[MEASURES];
};

struct noise {
    double count_ratio; /* samples after to samples before, for equal amounts */
    double shift;       /* the factor that the functions' amounts have in common */
    double drift;       /* that, if the machine may have caused it; otherwise 1 */
    struct spread spread;
    double detectable; /* the smallest change of the total that is told from noise; or NAN */
    enum verdict total;
    bool interrupts_changed;
};

struct cause {
    struct costs costs; /* its self cost, and the subtrees that came or went with it */
    bool has_subtrees;
    bool whole;   /* it counts with its callees: it came or went, but for a remnant, or it waited */
    bool notable; /* those costs changed */
    bool unproven; /* one side lacks it, but only other functions' changes make that stand out */
};

struct causes {
    struct cause *of_function;
    uint32_t *charged;    /* by node: the node, itself or a caller, that takes its self cost */
    struct costs changed; /* the sum of the notable ones */
};

struct comparison {
    bool *in_interrupt;  /* by the profile's stack, or NULL: see scope_mark_interrupts() */
    bool is_named_apart; /* so functions match, but the paths to them may not */
    struct noise noise;
    struct causes causes;
};

/* Takes NULL too. */
void comparison_free(struct comparison *comparison);

#endif
