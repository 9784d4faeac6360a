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

static double variance_of_mean(struct moments moments, double runs)
{
    return runs < 2
               ? 0
               : fmax(moments.squares - moments.sum * moments.sum / runs, 0) / (runs * (runs - 1));
}

/* One input's samples on one side. Its work follows the nodes that it has, and not all. */
struct run {
    const struct analysis *analysis;
    const bool *recurs;         /* by node */
    double *of_node;            /* with its callees, once they are summed */
    bool *reached;              /* by node */
    ARRAY(uint32_t) nodes;      /* those, each after its parent */
    double (*counts)[MEASURES]; /* by function */
};

static void add_sample(struct run *run, uint32_t node, double count)
{
    size_t first = run->nodes.count;
    run->of_node[node] += count;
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

/* Adds the run's share of each function to `shares`, and empties it. Returns its samples. */
static double end_run(struct run *run, struct moments (*shares)[MEASURES])
{
    for (size_t i = 0; i < run->nodes.count; i++)
        run->counts[function_of(run->analysis, run->nodes.items[i])][MEASURE_SELF] +=
            run->of_node[run->nodes.items[i]];
    for (size_t i = run->nodes.count; i-- > 0;) {
        uint32_t node = run->nodes.items[i];
        run->counts[function_of(run->analysis, node)][MEASURE_TOTAL] +=
            run->recurs[node] ? 0 : run->of_node[node];
        run->of_node[calltree_at(&run->analysis->tree, node)->parent] += run->of_node[node];
        run->of_node[node] = 0;
        run->reached[node] = false;
    }

    double total = run->of_node[ROOT_STACK];
    for (size_t i = 0; i < run->nodes.count; i++) {
        size_t function = function_of(run->analysis, run->nodes.items[i]);
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            add_moment(&shares[function][measure], share_of(run->counts[function][measure], total));
            run->counts[function][measure] = 0;
        }
    }
    run->of_node[ROOT_STACK] = 0;
    run->nodes.count = 0;
    return total;
}

/* Returns the moments of the runs' totals. An input's samples follow each other. */
static struct moments add_runs(struct moments (*shares)[MEASURES], const struct analysis *analysis,
                               enum side side)
{
    uint32_t node_count = calltree_count(&analysis->tree);
    bool *recurs =
        stacks_find_recursion(&analysis->tree.nodes, NULL, analysis->functions.name_count);
    struct run run = {.analysis = analysis,
                      .recurs = recurs,
                      .of_node = allocate(node_count, sizeof *run.of_node),
                      .reached = allocate(node_count, sizeof *run.reached),
                      .counts = allocate(analysis->functions.list.count, sizeof *run.counts)};
    struct moments totals = {0};
    uint32_t input = NO_ID;
    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        uint32_t own = analysis->profile->series.items[at.sample->series].input;
        if (at.side != side || analysis_cost_of(analysis, &at).interrupts)
            continue;
        if (own != input)
            add_moment(&totals, end_run(&run, shares));
        input = own;
        add_sample(&run, at.node,
                   (double)(analysis->selection.intervals
                                ? at.weight
                                : analysis_cost_of(analysis, &at).samples));
    }
    add_moment(&totals, end_run(&run, shares));
    free(recurs);
    free(run.of_node);
    free(run.reached);
    free(run.counts);
    ARRAY_FREE(run.nodes);
    return totals;
}

/* Adds one side's variances to `variances`, and returns that of its total. */
static double add_side_variances(double (*variances)[MEASURES], const struct analysis *analysis,
                                 enum side side)
{
    size_t count = analysis->functions.list.count;
    double runs = analysis->selection.runs[side];
    struct moments(*shares)[MEASURES] = allocate(count, sizeof *shares);
    struct moments totals = add_runs(shares, analysis, side);
    double size = share_of(analysis_amount(analysis, analysis_total(analysis), side),
                           analysis_base(analysis));
    for (size_t i = 0; i < count; i++) {
        for (enum measure measure = 0; measure < MEASURES; measure++)
            variances[i][measure] += variance_of_mean(shares[i][measure], runs) * size * size;
    }
    free(shares);
    return variance_of_mean(totals, runs) * pow(share_of(size * runs, totals.sum), 2);
}

double runs_measure(double (*variances)[MEASURES], const struct analysis *analysis)
{
    return add_side_variances(variances, analysis, SIDE_MAIN) +
           add_side_variances(variances, analysis, SIDE_BASE);
}
