#include "query/compare/runs.h"

#include <math.h>

static struct design design_of(const struct selection *selection)
{
    struct design design = {{selection->runs[SIDE_MAIN], selection->runs[SIDE_BASE]}, true};
    if (selection->one_recording)
        return (struct design){{1, 1}, false};
    /* The two of a pair follow each other, unlike the runs of two benchmarks. */
    for (size_t i = 0; i + 1 < selection->inputs.count; i += SIDES) {
        const struct input *one = selection_input(selection, i);
        const struct input *other = selection_input(selection, i + 1);
        design.is_paired =
            design.is_paired && one->pair && one->pair == other->pair && one->side != other->side;
    }
    design.is_paired = design.is_paired && selection->inputs.count >= SIDES;
    design.is_paired = design.is_paired && design.runs[SIDE_MAIN] == design.runs[SIDE_BASE];
    return design;
}

struct variation runs_allow_for_sampling(const struct analysis *analysis, struct costs costs,
                                         struct variation variation)
{
    double least = 0;
    for (enum side side = SIDE_MAIN; side < SIDES && !analysis->selection.intervals; side++) {
        double runs = analysis->selection.runs[side];
        double sample = share_of(analysis_amount(analysis, costs, side) * runs,
                                 (double)costs.side[side].samples);
        if (analysis->selection.block_event)
            sample = share_of(costs.side[side].squares, (double)costs.side[side].weight) *
                     analysis->scale.of_side[side] * runs;
        least += sample * sample / runs;
    }
    double missing = fmax(least - pow(variation_error(variation), 2), 0);
    variation.variance[SIDE_MAIN] += missing / 2;
    variation.variance[SIDE_BASE] += missing / 2;
    return variation;
}

/* The tally */

void run_tally_init(struct run_tally *tally, const struct analysis *analysis, size_t items)
{
    *tally = (struct run_tally){.analysis = analysis,
                                .design = design_of(&analysis->selection),
                                .weights = allocate(items, sizeof *tally->weights),
                                .moments = allocate(items, sizeof *tally->moments)};
}

void run_tally_free(struct run_tally *tally)
{
    free(tally->weights);
    free(tally->moments);
    ARRAY_FREE(tally->touched);
}

static uint32_t turn_of(const struct run_tally *tally, const struct selected *at)
{
    const struct profile *profile = tally->analysis->profile;
    uint32_t input = profile->series.items[at->sample->series].input;
    return tally->design.is_paired ? profile->inputs.items[input].pair : input;
}

static void end_turn(struct run_tally *tally)
{
    while (tally->touched.count) {
        uint32_t item = tally->touched.items[--tally->touched.count];
        moments_add(&tally->moments[item], tally->weights[item]);
        tally->weights[item][SIDE_MAIN] = tally->weights[item][SIDE_BASE] = 0;
    }
}

void run_tally_move_to(struct run_tally *tally, const struct selected *at)
{
    if (turn_of(tally, at) != tally->turn)
        end_turn(tally);
    tally->turn = turn_of(tally, at);
}

void run_tally_add(struct run_tally *tally, size_t item, enum side side, double weight)
{
    if (weight > 0 && tally->weights[item][SIDE_MAIN] + tally->weights[item][SIDE_BASE] == 0)
        ARRAY_PUSH(tally->touched, (uint32_t)item);
    tally->weights[item][side] += weight;
}

struct variation run_tally_variation(struct run_tally *tally, size_t item)
{
    end_turn(tally);
    return variation_of(&tally->moments[item], tally->design, tally->analysis->scale.of_side);
}

/* Totals */

void runs_measure_totals(struct spread *spread, const struct analysis *analysis)
{
    enum {
        TOTAL,
        INTERRUPTS,
        ITEMS
    };
    spread->design = design_of(&analysis->selection);
    spread->freedom = design_freedom(spread->design);
    if (spread->freedom == 0)
        return;
    struct run_tally tally;
    run_tally_init(&tally, analysis, ITEMS);
    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        struct cost cost = analysis_cost_of(analysis, &at);
        run_tally_move_to(&tally, &at);
        run_tally_add(&tally, TOTAL, at.side, (double)cost.weight);
        run_tally_add(&tally, INTERRUPTS, at.side, (double)cost.interrupts);
    }
    spread->total = run_tally_variation(&tally, TOTAL);
    spread->interrupts = run_tally_variation(&tally, INTERRUPTS);
    run_tally_free(&tally);
}

/* Functions */

/* One input's samples on one side. Its work follows the nodes that it has, and not all. */
struct run {
    const struct analysis *analysis;
    const bool *recurs;    /* by node */
    double *of_node;       /* with its callees, once they are summed */
    bool *reached;         /* by node */
    ARRAY(uint32_t) nodes; /* those, each after its parent */
};

static void add_sample(struct run *run, uint32_t node, double weight)
{
    size_t first = run->nodes.count;
    run->of_node[node] += weight;
    for (; node != ROOT_STACK && !run->reached[node];
         node = calltree_at(&run->analysis->tree, node)->parent) {
        run->reached[node] = true;
        ARRAY_PUSH(run->nodes, node);
    }
    for (size_t end = run->nodes.count; first + 1 < end; first++, end--) {
        node = run->nodes.items[first];
        run->nodes.items[first] = run->nodes.items[end - 1];
        run->nodes.items[end - 1] = node;
    }
}

static size_t item_of(const struct analysis *analysis, uint32_t node, enum measure measure)
{
    size_t function = analysis->functions.index_of_name[calltree_at(&analysis->tree, node)->label];
    return (function - 1) * MEASURES + measure;
}

/* Moves the run's weights into the tally. */
static void end_run(struct run *run, enum side side, struct run_tally *tally)
{
    for (size_t i = 0; i < run->nodes.count; i++)
        run_tally_add(tally, item_of(run->analysis, run->nodes.items[i], MEASURE_SELF), side,
                      run->of_node[run->nodes.items[i]]);
    while (run->nodes.count) {
        uint32_t node = run->nodes.items[--run->nodes.count];
        run_tally_add(tally, item_of(run->analysis, node, MEASURE_TOTAL), side,
                      run->recurs[node] ? 0 : run->of_node[node]);
        run->of_node[calltree_at(&run->analysis->tree, node)->parent] += run->of_node[node];
        run->of_node[node] = 0;
        run->reached[node] = false;
    }
    run->of_node[ROOT_STACK] = 0;
}

static void add_runs(struct run_tally *tally, bool with_interrupts)
{
    const struct analysis *analysis = tally->analysis;
    uint32_t node_count = calltree_count(&analysis->tree);
    bool *recurs =
        stacks_find_recursion(&analysis->tree.nodes, NULL, analysis->functions.name_count);
    struct run runs[SIDES];
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        runs[side] = (struct run){.analysis = analysis,
                                  .recurs = recurs,
                                  .of_node = allocate(node_count, sizeof(double)),
                                  .reached = allocate(node_count, sizeof(bool))};
    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        for (enum side side = SIDE_MAIN; side < SIDES && turn_of(tally, &at) != tally->turn; side++)
            end_run(&runs[side], side, tally);
        run_tally_move_to(tally, &at);
        if (with_interrupts || !analysis_cost_of(analysis, &at).interrupts)
            add_sample(&runs[at.side], at.node, (double)at.weight);
    }
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        end_run(&runs[side], side, tally);
        free(runs[side].of_node);
        free(runs[side].reached);
        ARRAY_FREE(runs[side].nodes);
    }
    free(recurs);
}

void runs_measure_functions(struct spread *spread, const struct analysis *analysis,
                            bool with_interrupts)
{
    size_t count = analysis->functions.list.count;
    if (spread->freedom == 0)
        return;
    struct run_tally tally;
    run_tally_init(&tally, analysis, count * MEASURES);
    add_runs(&tally, with_interrupts);
    spread->functions = allocate(count, sizeof *spread->functions);
    for (size_t i = 0; i < count * MEASURES; i++)
        spread->functions[i / MEASURES][i % MEASURES] = run_tally_variation(&tally, i);
    run_tally_free(&tally);
}
