#include "query/tree_builder.h"

/* Roughly how much of a query's work is done before each stage. */
#define AT_NODES 0.3
#define AT_COSTS 0.6

#define REPORT_EVERY 0x10000U

/* Accounts for every sample, and marks in `node_of_stack` the stacks where some end. */
static void classify_samples(struct analysis *analysis, const struct shape *shape)
{
    analysis->scale.counted = true;
    for (struct selected at = {0}; selection_next(&analysis->selection, &at);) {
        struct cost cost = analysis_cost_of(analysis, &at);
        uint8_t step = shape->dropped_by[at.sample->stack];
        cost_add(&analysis->ledger.whole.side[at.side], cost);
        if (analysis->selection.intervals) {
            analysis->ledger.whole.side[at.side].weight += at.sample->weight - at.weight;
            analysis->ledger.omitted[OMIT_TIME].side[at.side].weight +=
                at.sample->weight - at.weight;
        } else {
            analysis->scale.counted = analysis->scale.counted && (cost.samples || !cost.weight);
        }
        if (at.omission != OMIT_NOTHING)
            cost_add(&analysis->ledger.omitted[at.omission].side[at.side], cost);
        else if (step)
            cost_add(&analysis->ledger.dropped[step - 1].side[at.side], cost);
        else if (cost.weight)
            analysis->node_of_stack[shape_end(shape, at.sample->stack)] = 1;
    }
}

/* Marks the callers of the marked stacks too, and makes room for them all. */
static void reserve_nodes(struct analysis *analysis, const struct shape *shape)
{
    const struct stacks *stacks = &analysis->profile->stacks;
    uint32_t *marks = analysis->node_of_stack;
    size_t used = 1;
    for (uint32_t id = stacks_count(stacks) - 1; id > ROOT_STACK; id--) {
        marks[shape_caller(shape, id)] |= marks[id];
        used += marks[id];
    }
    ARRAY_RESERVE(analysis->tree.nodes.nodes, used);
    ARRAY_RESERVE(analysis->tree.frames, used);
}

static bool add_nodes(struct analysis *analysis, const struct shape *shape, struct error *error)
{
    const struct stacks *stacks = &analysis->profile->stacks;
    uint32_t count = stacks_count(stacks);
    uint32_t *node_of = analysis->node_of_stack;
    uint32_t *sole_name = shape_sole_names(shape);
    bool *may_merge = allocate(count, sizeof *may_merge);
    bool ok = true;
    node_of[ROOT_STACK] = ROOT_STACK;
    for (uint32_t id = ROOT_STACK + 1; id < count && ok; id++) {
        const struct stack_node *stack = stacks_at(stacks, id);
        uint32_t parent = node_of[shape_caller(shape, id)];
        uint32_t frame = shape->frame_of[stack->label];
        may_merge[id] = may_merge[stack->parent] || sole_name[stack->label] == NO_ID;
        if (!node_of[id])
            node_of[id] = NO_ID;
        else if (shape->hidden[id])
            node_of[id] = parent;
        else if (may_merge[id])
            node_of[id] = calltree_child(&analysis->tree, analysis_frames(analysis), parent, frame);
        else
            node_of[id] =
                calltree_add_child(&analysis->tree, parent, sole_name[stack->label], frame);
        if (id % REPORT_EVERY == 0)
            ok = progress_report(analysis->progress, AT_NODES + (AT_COSTS - AT_NODES) * id / count,
                                 error);
    }

    free(may_merge);
    free(sole_name);
    return ok;
}

static void charge_samples(struct analysis *analysis, const struct shape *shape)
{
    /* Downwards, as a stack's new end is never after it. */
    uint32_t *node_of = analysis->node_of_stack;
    for (uint32_t id = stacks_count(shape->stacks);
         (shape->end || analysis->query.step_count) && id-- > 0;)
        node_of[id] = shape->dropped_by[id] ? NO_ID : node_of[shape_end(shape, id)];

    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        if (at.weight)
            calltree_charge(&analysis->tree, at.node, at.side, analysis_cost_of(analysis, &at));
        if (analysis->selection.intervals && at.side == SIDE_MAIN)
            calltree_charge_state(&analysis->tree, at.node,
                                  analysis->profile->series.items[at.sample->series].state,
                                  at.weight);
    }
}

bool tree_build(struct analysis *analysis, struct error *error)
{
    const struct shape *shape = &analysis->shape;
    analysis->node_of_stack = allocate(stacks_count(shape->stacks), sizeof(uint32_t));
    classify_samples(analysis, shape);
    reserve_nodes(analysis, shape);
    if (!add_nodes(analysis, shape, error) || !progress_report(analysis->progress, AT_COSTS, error))
        return false;

    analysis->homonyms =
        homonyms_find(&analysis->selection, shape, &analysis->tree, analysis->node_of_stack);
    charge_samples(analysis, shape);
    calltree_sum(&analysis->tree);
    return true;
}
