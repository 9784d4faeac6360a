/* Stacks merged by name, with what each node costs on each side. */
#ifndef NCFLAME_QUERY_CALLTREE_H
#define NCFLAME_QUERY_CALLTREE_H

#include <math.h>

#include "base/progress.h"
#include "model/profile.h"

struct cost {
    uint64_t weight;
    uint64_t samples;
    double squares; /* of the weights of intervals, which differ too much to be judged by count */
    uint64_t interrupts; /* in a comparison: the part of the weight that interrupts brought in */
};

/* A cost on each side. */
struct costs {
    struct cost side[SIDES];
};

static inline void cost_add(struct cost *sum, struct cost cost)
{
    sum->weight += cost.weight;
    sum->samples += cost.samples;
    sum->squares += cost.squares;
    sum->interrupts += cost.interrupts;
}

static inline void costs_add(struct costs *sum, struct costs costs)
{
    cost_add(&sum->side[SIDE_MAIN], costs.side[SIDE_MAIN]);
    cost_add(&sum->side[SIDE_BASE], costs.side[SIDE_BASE]);
}

static inline void costs_subtract(struct costs *sum, struct costs costs)
{
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        sum->side[side].weight -= costs.side[side].weight;
        sum->side[side].samples -= costs.side[side].samples;
        sum->side[side].squares -= costs.side[side].squares;
        sum->side[side].interrupts -= costs.side[side].interrupts;
    }
}

static inline bool costs_any(struct costs costs)
{
    return costs.side[SIDE_MAIN].weight || costs.side[SIDE_BASE].weight;
}

/* The program's own part. */
static inline struct costs costs_without_interrupts(struct costs costs)
{
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        struct cost *cost = &costs.side[side];
        if (!cost->interrupts)
            continue;
        double own = (double)(cost->weight - cost->interrupts) / (double)cost->weight;
        *cost = (struct cost){.weight = cost->weight - cost->interrupts,
                              .samples = (uint64_t)round((double)cost->samples * own)};
    }
    return costs;
}

static inline struct costs costs_of_interrupts(struct costs costs)
{
    costs_subtract(&costs, costs_without_interrupts(costs));
    costs.side[SIDE_MAIN].interrupts = costs.side[SIDE_BASE].interrupts = 0;
    return costs;
}

static inline bool costs_are_one_sided(struct costs costs)
{
    return !costs.side[SIDE_MAIN].weight || !costs.side[SIDE_BASE].weight;
}

struct calltree {
    struct stacks nodes;    /* labelled with names */
    ARRAY(uint32_t) frames; /* by node: one of the frames that it merges */

    /* By node, including its descendants. NULL where all would be zero. */
    uint64_t *weight[SIDES];
    uint64_t *samples[SIDES];
    double *squares[SIDES];
    uint64_t *interrupts[SIDES];
    uint64_t *in_state[RUN_STATES]; /* the weight of intervals after, or without a comparison */
};

void calltree_init(struct calltree *tree);
void calltree_free(struct calltree *tree);

/* Building has three stages: add all nodes, charge costs to them, then sum the costs up. */
uint32_t calltree_child(struct calltree *tree, const struct frames *frames, uint32_t parent,
                        uint32_t frame);
/* Faster, for a child that is known to be new, and that calltree_child() will not be asked for. */
uint32_t calltree_add_child(struct calltree *tree, uint32_t parent, uint32_t name, uint32_t frame);
void calltree_charge(struct calltree *tree, uint32_t node, enum side side, struct cost cost);
void calltree_charge_state(struct calltree *tree, uint32_t node, enum run_state state,
                           uint64_t weight);
void calltree_sum(struct calltree *tree);

static inline uint32_t calltree_count(const struct calltree *tree)
{
    return stacks_count(&tree->nodes);
}

static inline const struct stack_node *calltree_at(const struct calltree *tree, uint32_t node)
{
    return stacks_at(&tree->nodes, node);
}

static inline struct costs calltree_total(const struct calltree *tree, uint32_t node)
{
    struct costs costs;
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        costs.side[side].weight = tree->weight[side] ? tree->weight[side][node] : 0;
        costs.side[side].samples = tree->samples[side] ? tree->samples[side][node] : 0;
        costs.side[side].squares = tree->squares[side] ? tree->squares[side][node] : 0;
        costs.side[side].interrupts = tree->interrupts[side] ? tree->interrupts[side][node] : 0;
    }
    return costs;
}

/* The cost of the samples that end at `node`. Takes time in proportion to its children. */
static inline struct costs calltree_self(const struct calltree *tree, uint32_t node)
{
    struct costs self = calltree_total(tree, node);
    for (uint32_t child = calltree_at(tree, node)->first_child; child != ROOT_STACK;
         child = calltree_at(tree, child)->next_sibling)
        costs_subtract(&self, calltree_total(tree, child));
    return self;
}

/*
 * Builds the tree of the stacks that end at the nodes marked in `chosen`, or with NULL at any,
 * reversed or not. A graph is cheaper for looking at part of a reversed tree. False if `progress`
 * stopped it; the part is then incomplete.
 */
bool calltree_extract(struct calltree *part, const struct calltree *tree,
                      const struct frames *frames, const bool *chosen, bool reverse,
                      struct progress *progress);

#endif
