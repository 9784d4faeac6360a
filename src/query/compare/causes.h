/* Charges each cost of a comparison to the one function that would explain a change in it. */
#ifndef NCFLAME_QUERY_COMPARE_CAUSES_H
#define NCFLAME_QUERY_COMPARE_CAUSES_H

#include "query/functions.h"

struct analysis;

struct cause {
    struct costs costs; /* its self cost, and the subtrees that came or went with it */
    bool has_subtrees;
    bool whole;    /* all of the function came or went, but for a remnant */
    bool notable;  /* those costs changed */
    bool unproven; /* one side lacks it, but only other functions' changes make that stand out */
};

/* All zeros is none. */
struct causes {
    struct cause *of_function;
    uint32_t *charged;    /* by node: the node, itself or a caller, that takes its self cost */
    struct costs changed; /* the sum of the notable ones */
};

/* Needs the analysis's noise. */
struct causes causes_find(const struct analysis *analysis);
void causes_free(struct causes *causes);

#endif
