#include "query/compare/settling.h"

#include <math.h>

#include "base/statistics.h"
#include "query/compare/noise.h"
#include "query/compare/usage.h"

/* A margin is tight at this part of the change that was found. */
#define PART_OF_CHANGE 0.1

/* Or at this part of a change that matters. */
#define PART_OF_THRESHOLD 0.5

/* The margin of one command's mean, as a share of it. */
#define MARGIN_OF_ONE 0.01

static bool one_has_settled(const struct selection *selection)
{
    uint32_t runs = selection->runs[SIDE_MAIN];
    struct run_summary wall = usage_summary(selection, USAGE_WALL, SIDE_MAIN);
    return tail_threshold(FALSE_ALARM, runs - 1) * wall.deviation / sqrt(runs) <=
           wall.mean * MARGIN_OF_ONE;
}

bool runs_have_settled(const struct analysis *analysis, double threshold)
{
    if (analysis->selection.runs[SIDE_MAIN] < LEAST_PAIRS)
        return false;
    if (!analysis->comparison)
        return one_has_settled(&analysis->selection);

    double change = 0;
    double margin = 0;
    for (enum usage usage = USAGE_WALL; usage <= USAGE_CPU; usage++) {
        struct estimate time = analysis->comparison->noise.usage[usage];
        change = fmax(change, share_of(fabs(time.after - time.before), time.before));
        margin = fmax(margin, share_of(time.margin, time.before));
    }
    double tight = fmax(LEAST_SHARE * PART_OF_THRESHOLD,
                        fmin(change * PART_OF_CHANGE, threshold * PART_OF_THRESHOLD));
    for (size_t i = 0; i < analysis->functions.list.count && margin <= tight; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        if (analysis_size(analysis, function->self) >= analysis_base(analysis) * LEAST_SHARE)
            margin = fmax(margin, noise_estimate_function(analysis, function, MEASURE_SELF).margin /
                                      analysis_base(analysis));
    }
    return margin <= tight;
}
