/* Measurements of the quality of a recording's stacks. */
#ifndef NCFLAME_QUERY_EVIDENCE_STACK_QUALITY_H
#define NCFLAME_QUERY_EVIDENCE_STACK_QUALITY_H

#include "query/evidence/runtimes.h"
#include "query/selection.h"

/* All are weights of the chosen events. */
struct stack_quality {
    double total;
    double idle;
    double unknown;     /* in a leaf without a symbol */
    double cut;         /* in stacks that end at a depth limit */
    double outgrown;    /* the part of that whose limit is the size of DWARF's copy of the stack */
    double shallow;     /* in stacks with a single frame of user code */
    double stackless;   /* recorded without call graphs */
    double interpreted; /* under Python's interpreter, and no Python function */
    bool knows_cuts;
    bool names_python;
    uint32_t depth_limit; /* of the cut stacks; 0 if they are marked instead */

    double *obscured; /* by frame: the weight that its missing symbol obscures */

    /* By a module's name; ROOT_NAME stands for no module. */
    double *cut_in;           /* the weight of the marked stacks whose outermost frame is in it */
    double *ending_in;        /* the weight of the stacks whose innermost frame is */
    bool *is_used;            /* by any stack */
    enum runtime *runtime_of; /* as seen in the stacks that start or end in it */

    /* What was measured. */
    uint64_t revision;
    uint32_t frame_count;
    uint32_t name_count;
    size_t series_count;
    bool *chosen; /* by series */
};

/*
 * `quality` is all zeros or an earlier result for the same profile. That is kept if the same
 * samples are chosen, as they are after a change of filters.
 */
void stack_quality_measure(struct stack_quality *quality, const struct selection *selection);
void stack_quality_free(struct stack_quality *quality);

#endif
