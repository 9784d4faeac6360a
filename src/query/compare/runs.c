#include "query/compare/runs.h"

#include <math.h>

struct moments {
    double sum;
    double squares;
};

static void add_moment(struct moments *moments, double value)
{
    moments->sum += value;
    moments->squares += value * value;
}

/* A side's part in the pooled variance of a change, for moments of its runs' weights. */
static double variance_from(struct moments moments, const struct analysis *analysis, enum side side)
{
    const uint32_t *runs = analysis->selection.runs;
    double squares = fmax(moments.squares - moments.sum * moments.sum / runs[side], 0);
    double scale = share_of(analysis->scale.of_side[side] * runs[side], analysis_base(analysis));
    return squares * scale * scale / (runs[SIDE_MAIN] + runs[SIDE_BASE] - 2) *
           (1.0 / runs[SIDE_MAIN] + 1.0 / runs[SIDE_BASE]);
}

static uint32_t input_of(const struct analysis *analysis, const struct selected *at)
{
    return analysis->profile->series.items[at->sample->series].input;
}

void runs_measure_totals(struct spread *spread, const struct analysis *analysis)
{
    const struct selection *selection = &analysis->selection;
    if (!selection->runs[SIDE_MAIN] || !selection->runs[SIDE_BASE] || selection->one_recording)
        return;
    spread->freedom = selection->runs[SIDE_MAIN] + selection->runs[SIDE_BASE] - 2;
    if (spread->freedom == 0)
        return;
    struct costs *of_input = allocate(selection->input_count, sizeof *of_input);
    for (struct selected at = {0}; analysis_next(analysis, &at);)
        cost_add(&of_input[input_of(analysis, &at)].side[at.side], analysis_cost_of(analysis, &at));
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        struct moments total = {0};
        struct moments interrupts = {0};
        for (size_t i = 0; i < selection->input_count; i++) {
            add_moment(&total, (double)of_input[i].side[side].weight);
            add_moment(&interrupts, (double)of_input[i].side[side].interrupts);
        }
        spread->total += variance_from(total, analysis, side);
        spread->interrupts += variance_from(interrupts, analysis, side);
    }
    free(of_input);
}

/* One input's samples on one side. Its work follows the nodes that it has, and not all. */
struct run {
    const struct analysis *analysis;
    const bool *recurs;          /* by node */
    double *of_node;             /* with its callees, once they are summed */
    bool *reached;               /* by node */
    ARRAY(uint32_t) nodes;       /* those, each after its parent */
    double (*weights)[MEASURES]; /* by function */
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

static size_t function_of(const struct analysis *analysis, uint32_t node)
{
    return analysis->functions.index_of_name[calltree_at(&analysis->tree, node)->label] - 1;
}

/* Adds the run's weight in each function to `moments`, and empties it. */
static void end_run(struct run *run, struct moments (*moments)[MEASURES])
{
    for (size_t i = 0; i < run->nodes.count; i++)
        run->weights[function_of(run->analysis, run->nodes.items[i])][MEASURE_SELF] +=
            run->of_node[run->nodes.items[i]];
    for (size_t i = run->nodes.count; i-- > 0;) {
        uint32_t node = run->nodes.items[i];
        run->weights[function_of(run->analysis, node)][MEASURE_TOTAL] +=
            run->recurs[node] ? 0 : run->of_node[node];
        run->of_node[calltree_at(&run->analysis->tree, node)->parent] += run->of_node[node];
        run->of_node[node] = 0;
        run->reached[node] = false;
    }

    for (size_t i = 0; i < run->nodes.count; i++) {
        size_t function = function_of(run->analysis, run->nodes.items[i]);
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            add_moment(&moments[function][measure], run->weights[function][measure]);
            run->weights[function][measure] = 0;
        }
    }
    run->of_node[ROOT_STACK] = 0;
    run->nodes.count = 0;
}

/* An input's samples follow each other. */
static void add_runs(struct moments (*moments)[MEASURES], const struct analysis *analysis,
                     enum side side, bool with_interrupts)
{
    uint32_t node_count = calltree_count(&analysis->tree);
    bool *recurs =
        stacks_find_recursion(&analysis->tree.nodes, NULL, analysis->functions.name_count);
    struct run run = {.analysis = analysis,
                      .recurs = recurs,
                      .of_node = allocate(node_count, sizeof *run.of_node),
                      .reached = allocate(node_count, sizeof *run.reached),
                      .weights = allocate(analysis->functions.list.count, sizeof *run.weights)};
    uint32_t input = NO_ID;
    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        if (at.side != side || (!with_interrupts && analysis_cost_of(analysis, &at).interrupts))
            continue;
        if (input_of(analysis, &at) != input)
            end_run(&run, moments);
        input = input_of(analysis, &at);
        add_sample(&run, at.node, (double)at.weight);
    }
    end_run(&run, moments);
    free(recurs);
    free(run.of_node);
    free(run.reached);
    free(run.weights);
    ARRAY_FREE(run.nodes);
}

void runs_measure_functions(struct spread *spread, const struct analysis *analysis,
                            bool with_interrupts)
{
    size_t count = analysis->functions.list.count;
    if (spread->freedom == 0)
        return;
    spread->functions = allocate(count, sizeof *spread->functions);
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        struct moments(*moments)[MEASURES] = allocate(count, sizeof *moments);
        add_runs(moments, analysis, side, with_interrupts);
        for (size_t i = 0; i < count; i++) {
            for (enum measure measure = 0; measure < MEASURES; measure++)
                spread->functions[i][measure] += variance_from(moments[i][measure], analysis, side);
        }
        free(moments);
    }
}
