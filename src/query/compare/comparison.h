/* What an analysis finds out about the two sides of a comparison. */
#ifndef NCFLAME_QUERY_COMPARE_COMPARISON_H
#define NCFLAME_QUERY_COMPARE_COMPARISON_H

#include "query/compare/estimate.h"
#include "query/functions.h"

/* What the kernel counts of a run. */
enum usage {
    USAGE_WALL,
    USAGE_CPU,
    USAGE_MEMORY,
    USAGES,
};

/* How the amounts of repeated runs vary. */
struct spread {
    struct design design;
    uint32_t freedom; /* degrees of it; 0 if no side has a second run, and the rest is unknown */
    struct variation total;
    struct variation interrupts;
    struct variation (*functions)[MEASURES];
};

struct noise {
    double count_ratio; /* samples after to samples before, for equal amounts */
    double shift;       /* the factor that the functions' amounts have in common */
    double drift;       /* that, if the machine may have caused it; otherwise 1 */
    double own_drift;   /* the deviation of the log of each function's own factor */
    struct spread spread;
    double detectable; /* the smallest change of the total that is told from noise; or NAN */
    enum verdict total;
    bool interrupts_changed;
    struct estimate usage[USAGES]; /* of runs in pairs */
    bool is_of_whole_runs;         /* those tell of the same work as the samples that are taken */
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
