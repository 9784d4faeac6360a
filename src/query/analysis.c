#include "query/analysis.h"

#include "query/reshape.h"

static struct cost cost_of(const struct sample *sample)
{
    return (struct cost){sample->weight, sample->count};
}

/* Accounts for every sample, and marks in `node_of_stack` the stacks where some end. */
static void sort_out_samples(struct analysis *analysis, const struct shape *shape)
{
    const struct profile *profile = analysis->profile;
    analysis->counted = true;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        for (enum side side = SIDE_MAIN; side < SIDES; side++) {
            enum omission omission = selection_test(&analysis->selection, sample, side);
            if (omission == OMIT_OTHER)
                continue;
            struct cost cost = cost_of(sample);
            uint8_t step = shape->dropped_by[sample->stack];
            cost_add(&analysis->whole.side[side], cost);
            analysis->counted = analysis->counted && (cost.samples || !cost.weight);
            if (omission != OMIT_NOTHING)
                cost_add(&analysis->omitted[omission].side[side], cost);
            else if (step)
                cost_add(&analysis->dropped[step - 1].side[side], cost);
            else if (cost.weight)
                analysis->node_of_stack[shape_end(shape, sample->stack)] = 1;
        }
    }
}

static void add_nodes(struct analysis *analysis, const struct shape *shape)
{
    const struct stacks *stacks = &analysis->profile->stacks;
    uint32_t count = stacks_count(stacks);
    uint32_t *node_of = analysis->node_of_stack;
    size_t used = 1;
    for (uint32_t id = count - 1; id > ROOT_STACK; id--) {
        node_of[stacks_at(stacks, id)->parent] |= node_of[id];
        used += node_of[id];
    }
    ARRAY_RESERVE(analysis->tree.nodes.nodes, used);
    ARRAY_RESERVE(analysis->tree.frames, used);

    node_of[ROOT_STACK] = ROOT_STACK;
    for (uint32_t id = ROOT_STACK + 1; id < count; id++) {
        const struct stack_node *stack = stacks_at(stacks, id);
        if (!node_of[id])
            node_of[id] = NO_ID;
        else if (shape->hidden[id])
            node_of[id] = node_of[stack->parent];
        else
            node_of[id] = calltree_child(&analysis->tree, analysis_frames(analysis),
                                         node_of[stack->parent], shape->frame_of[stack->label]);
    }
    /* Downwards, as a stack's new end is never after it. */
    for (uint32_t id = count; id-- > 0;)
        node_of[id] = shape->dropped_by[id] ? NO_ID : node_of[shape_end(shape, id)];
}

static void charge_samples(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        for (enum side side = SIDE_MAIN; side < SIDES; side++) {
            uint32_t node = analysis_node_of(analysis, sample, side);
            if (node != NO_ID && sample->weight)
                calltree_charge(&analysis->tree, node, side, cost_of(sample));
        }
    }
    calltree_sum(&analysis->tree);
}

static bool build_tree(struct analysis *analysis, struct profile *profile, struct error *error)
{
    struct shape shape;
    shape_init(&shape, profile);
    bool ok = shape_apply(&shape, profile, &analysis->query, error);
    if (ok) {
        analysis->reversed = shape.reversed;
        analysis->node_of_stack = allocate(stacks_count(&profile->stacks), sizeof(uint32_t));
        sort_out_samples(analysis, &shape);
        add_nodes(analysis, &shape);
    }
    shape_free(&shape);
    if (ok)
        charge_samples(analysis);
    return ok;
}

bool analysis_run(struct analysis *analysis, struct profile *profile, const struct query *query,
                  struct error *error)
{
    *analysis = (struct analysis){.profile = profile, .query = *query};
    calltree_init(&analysis->tree);
    struct selection *selection = &analysis->selection;
    if (!selection_build(selection, profile, query, error) ||
        !build_tree(analysis, profile, error)) {
        analysis_free(analysis);
        return false;
    }
    analysis->comparing = selection->comparing;
    analysis->event = buffer_string(&selection->event);
    analysis->unit = selection->unit;
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        analysis->scale[side] = 1 / (double)power_of_ten(profile->decimals);
    functions_build(&analysis->functions, &analysis->tree, &profile->frames);
    return true;
}

void analysis_free(struct analysis *analysis)
{
    selection_free(&analysis->selection);
    calltree_free(&analysis->tree);
    functions_free(&analysis->functions);
    free(analysis->node_of_stack);
    *analysis = (struct analysis){0};
}
