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

/* Adds one input's share of each function to `shares`, and returns its number of samples. */
static double add_run(struct moments (*shares)[MEASURES], const struct analysis *analysis,
                      uint32_t input, enum side side)
{
    const struct profile *profile = analysis->profile;
    struct calltree run = {.nodes = analysis->tree.nodes,
                           .frames = analysis->tree.frames}; /* borrowed */
    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        if (at.side == side && profile->series.items[at.sample->series].input == input)
            calltree_charge(&run, at.node, SIDE_MAIN,
                            (struct cost){.weight = analysis_cost_of(analysis, at.sample).samples});
    }
    calltree_sum(&run);
    struct functions functions;
    functions_build(&functions, &run, analysis_frames(analysis));
    double total = (double)calltree_total(&run, ROOT_STACK).side[SIDE_MAIN].weight;
    for (size_t i = 0; i < functions.list.count; i++) {
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            struct costs costs = function_costs(&functions.list.items[i], measure);
            add_moment(&shares[i][measure], share_of((double)costs.side[SIDE_MAIN].weight, total));
        }
    }
    functions_free(&functions);
    free(run.weight[SIDE_MAIN]);
    return total;
}

/* Adds one side's variances to `variances`, and returns that of its total. */
static double add_side_variances(double (*variances)[MEASURES], const struct analysis *analysis,
                                 enum side side)
{
    size_t count = analysis->functions.list.count;
    double runs = analysis->selection.runs[side];
    struct moments(*shares)[MEASURES] = allocate(count, sizeof *shares);
    struct moments totals = {0};
    for (uint32_t input = 0; input < analysis->profile->inputs.count; input++) {
        if (selection_uses(&analysis->selection, input, side))
            add_moment(&totals, add_run(shares, analysis, input, side));
    }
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
