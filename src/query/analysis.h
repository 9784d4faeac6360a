/* The answer to a query. Every view and every output is a rendering of one. */
#ifndef NCFLAME_QUERY_ANALYSIS_H
#define NCFLAME_QUERY_ANALYSIS_H

#include "base/number.h"
#include "base/progress.h"
#include "query/compare/comparison.h"
#include "query/heap/totals.h"
#include "query/homonyms.h"
#include "query/reshape.h"
#include "query/scale.h"
#include "query/selection.h"

/* What is worked out only when it is first asked for. */
/* All zeros at first. They may outlast any number of analyses of one profile, one at a time. */
struct analysis_caches {
    struct line_table lines;
    struct ownership ownership;
    uint32_t *hottest_stacks; /* of the last analysis; see line_of_function() */
};

void analysis_caches_free(struct analysis_caches *caches);

/* Where the weight of the chosen events went, if not into the tree. */
struct ledger {
    struct costs whole; /* before anything is left out */
    struct costs omitted[OMISSIONS];
    struct costs dropped[MAX_STEPS];
};

/* Owns all that it derives, and changes nothing in the profile. analyse.h makes one. */
struct analysis {
    const struct profile *profile;
    struct progress *progress; /* also hears of long work on the result; or NULL */
    struct query query;
    struct warnings warnings; /* about the inputs in use, and then about the query */

    /* Its stages, each made from those before it. */
    struct selection selection;
    struct frames frames; /* the profile's, and those that the query makes up */
    struct shape shape;
    struct ledger ledger;
    struct calltree tree;
    uint32_t *node_of_stack; /* by the profile's stack: where its selected samples end, or NO_ID */
    struct homonyms homonyms;
    struct scale scale;
    struct functions functions;
    struct heap_totals heap;       /* if the samples are blocks */
    struct comparison *comparison; /* or NULL */

    struct analysis_caches *caches;
    struct line_table *lines; /* theirs */
    bool owns_caches;
};

void analysis_free(struct analysis *analysis);

/* Applies query_toggle_reverse() to its query, which takes no work. */
void analysis_reverse(struct analysis *analysis);

static inline const struct frames *analysis_frames(const struct analysis *analysis)
{
    return &analysis->frames;
}

/* Whose code a frame is, as far as its module and name tell. */
static inline enum owner analysis_owner(const struct analysis *analysis, uint32_t frame)
{
    return ownership_of_frame(&analysis->caches->ownership, frame);
}

static inline struct costs analysis_total(const struct analysis *analysis)
{
    return calltree_total(&analysis->tree, ROOT_STACK);
}

static inline double analysis_amount(const struct analysis *analysis, struct costs costs,
                                     enum side side)
{
    return (double)costs.side[side].weight * analysis->scale.of_side[side];
}

/* The amount over both sides, by which things are ranked and drawn. */
static inline double analysis_size(const struct analysis *analysis, struct costs costs)
{
    return analysis_amount(analysis, costs, SIDE_MAIN) +
           analysis_amount(analysis, costs, SIDE_BASE);
}

/* The share of everything that the query keeps. */
static inline double analysis_share(const struct analysis *analysis, struct costs costs)
{
    return share_of(analysis_size(analysis, costs),
                    analysis_size(analysis, analysis_total(analysis)));
}

/* What changes are shares of: the total before, or if that is empty the total after. */
static inline double analysis_base(const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    return analysis_amount(analysis, total, total.side[SIDE_BASE].weight ? SIDE_BASE : SIDE_MAIN);
}

/* After minus before, as a share of the base. */
static inline double analysis_change(const struct analysis *analysis, struct costs costs)
{
    return share_of(analysis_amount(analysis, costs, SIDE_MAIN) -
                        analysis_amount(analysis, costs, SIDE_BASE),
                    analysis_base(analysis));
}

/* NULL unless it is a comparison. */
static inline const struct cause *analysis_cause(const struct analysis *analysis,
                                                 const struct function *function)
{
    const struct cause *causes =
        analysis->comparison ? analysis->comparison->causes.of_function : NULL;
    return causes ? &causes[function - analysis->functions.list.items] : NULL;
}

/* At most this: a block much larger than the sampling period is always taken, and so is exact. */
static inline double analysis_variance_of_block(const struct analysis *analysis, uint64_t weight)
{
    const struct selection *selection = &analysis->selection;
    double period =
        (double)selection->recording.heap.period * (double)analysis->scale.weight_of_one;
    return (double)weight * (selection->block_event == BLOCKS_COUNTED ? (double)weight : period);
}

static inline struct cost analysis_cost_of(const struct analysis *analysis,
                                           const struct selected *at)
{
    bool inferred = analysis->scale.counts_inferred && !at->sample->count;
    struct cost cost = {.weight = at->weight,
                        .samples = inferred ? at->weight / analysis->scale.weight_of_one
                                            : at->sample->count};
    if (analysis->selection.intervals)
        cost.squares = (double)at->weight * (double)at->weight;
    else if (analysis->selection.block_event)
        cost.squares = analysis_variance_of_block(analysis, at->weight);
    const bool *in_interrupt = analysis->comparison ? analysis->comparison->in_interrupt : NULL;
    if (in_interrupt && in_interrupt[at->sample->stack])
        cost.interrupts = at->weight;
    return cost;
}

/* Moves to the next sample that is in the tree. */
static ALWAYS_INLINE bool analysis_next(const struct analysis *analysis, struct selected *at)
{
    while (selection_next(&analysis->selection, at)) {
        at->node = analysis->node_of_stack[at->sample->stack];
        if (at->omission == OMIT_NOTHING && at->node != NO_ID)
            return true;
    }
    return false;
}

#endif
