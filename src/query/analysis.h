/* The answer to a query. Every view and every output is a rendering of one. */
#ifndef NCFLAME_QUERY_ANALYSIS_H
#define NCFLAME_QUERY_ANALYSIS_H

#include "base/number.h"
#include "base/progress.h"
#include "query/compare/causes.h"
#include "query/compare/noise.h"
#include "query/homonyms.h"
#include "query/reshape.h"
#include "query/selection.h"

/* What is worked out only when it is first asked for. */
struct analysis_caches {
    struct line_table lines;
    struct ownership ownership;
    uint32_t *hottest_stacks; /* see line_of_function(); or NULL */
};

/* Owns all that it derives, and changes nothing in the profile. */
struct analysis {
    const struct profile *profile;
    struct progress *progress; /* also hears of long work on the result; or NULL */
    struct query query;
    struct selection selection;
    struct frames frames; /* the profile's, and those that the query makes up */
    struct shape shape;
    struct calltree tree;
    struct functions functions;
    struct homonyms homonyms;
    struct warnings warnings; /* about the inputs in use, and then about the query */

    struct analysis_caches *caches;
    struct line_table *lines; /* a cache too; its own or a borrowed one */

    /* By the profile's stack: the node where its selected samples end, or NO_ID. */
    uint32_t *node_of_stack;
    bool *in_interrupt; /* likewise, or NULL: see scope_mark_interrupts() */

    bool comparing;
    bool reversed;        /* the tree is to be shown bottom-up */
    bool counted;         /* costs hold sample counts */
    bool counts_inferred; /* they are weights that are evidently counts */
    const char *event;
    const char *unit;
    unsigned decimals;      /* of the weights; an input that is not in use may have raised it */
    uint64_t weight_of_one; /* 10^decimals */

    /* Turns a weight into an amount in `unit`, with runs averaged and sides normalised. */
    double scale[SIDES];
    double unit_scale; /* the same for a single sample, as it was recorded */
    enum normalization normalization;
    struct noise noise;   /* of a comparison */
    struct causes causes; /* likewise */

    struct costs whole; /* of the chosen events, before anything is left out */
    struct costs omitted[OMISSIONS];
    struct costs dropped[MAX_STEPS];
};

/*
 * Holds the samples that are there now, and is valid until the profile's are rewritten. After a
 * failure there is nothing to free. `progress` may be NULL.
 */
bool analysis_run(struct analysis *analysis, const struct profile *profile,
                  const struct query *query, struct progress *progress, struct error *error);

/* The same with a table of lines that outlasts it. */
bool analysis_run_with(struct analysis *analysis, const struct profile *profile,
                       const struct query *query, struct line_table *lines,
                       struct progress *progress, struct error *error);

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
    return (double)costs.side[side].weight * analysis->scale[side];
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
    const struct cause *causes = analysis->causes.of_function;
    return causes ? &causes[function - analysis->functions.list.items] : NULL;
}

static inline struct cost analysis_cost_of(const struct analysis *analysis,
                                           const struct selected *at)
{
    bool inferred = analysis->counts_inferred && !at->sample->count;
    struct cost cost = {.weight = at->weight,
                        .samples =
                            inferred ? at->weight / analysis->weight_of_one : at->sample->count};
    if (analysis->selection.intervals)
        cost.squares = (double)at->weight * (double)at->weight;
    if (analysis->in_interrupt && analysis->in_interrupt[at->sample->stack])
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
