#include "query/compare/usage.h"

#include <math.h>

#include "base/statistics.h"

double usage_of(const struct recording *run, enum usage usage)
{
    if (usage == USAGE_MEMORY)
        return (double)run->peak_memory;
    return (double)(usage == USAGE_WALL ? run->wall_ns : run->cpu_ns);
}

const char *usage_name(enum usage usage)
{
    static const char *const names[USAGES] = {"wall time", "CPU time", "peak memory"};
    return names[usage];
}

const char *usage_unit(enum usage usage)
{
    return usage == USAGE_MEMORY ? UNIT_BYTES : UNIT_NANOSECONDS;
}

struct run_values usage_list(const struct selection *selection, enum usage usage, enum side side)
{
    struct run_values values = {0};
    for (size_t i = 0; i < selection->inputs.count; i++) {
        if (selection_uses(selection, selection->inputs.items[i], side))
            ARRAY_PUSH(values, usage_of(&selection_input(selection, i)->recording, usage));
    }
    return values;
}

struct run_summary usage_summary(const struct selection *selection, enum usage usage,
                                 enum side side)
{
    struct run_values values = usage_list(selection, usage, side);
    struct run_summary summary = {.least = INFINITY};
    for (size_t i = 0; i < values.count; i++) {
        summary.mean += values.items[i] / (double)values.count;
        summary.least = fmin(summary.least, values.items[i]);
        summary.most = fmax(summary.most, values.items[i]);
    }
    double squares = 0;
    for (size_t i = 0; i < values.count; i++)
        squares += pow(values.items[i] - summary.mean, 2);
    summary.deviation = values.count > 1 ? sqrt(squares / (double)(values.count - 1)) : NAN;
    ARRAY_FREE(values);
    return summary;
}

struct estimate usage_compare(struct run_values before, struct run_values after, double chance)
{
    uint32_t pairs = (uint32_t)MIN(before.count, after.count);
    struct design design = {{pairs, pairs}, true};
    struct moments moments = {0};
    for (size_t i = 0; i < pairs; i++)
        moments_add(&moments,
                    (double[SIDES]){[SIDE_BASE] = before.items[i], [SIDE_MAIN] = after.items[i]});
    double part = share_of(1, pairs);
    struct estimate estimate =
        estimate_of_one_run(moments.sum[SIDE_BASE] * part, moments.sum[SIDE_MAIN] * part);
    if (design_freedom(design) == 0 || estimate.before == 0)
        return estimate;
    estimate = estimate_of(estimate.before, estimate.after,
                           variation_of(&moments, design, (double[SIDES]){part, part}),
                           tail_threshold(chance, design_freedom(design)));
    double change = estimate.after - estimate.before;
    estimate.verdict = change > 0 ? VERDICT_GREW : VERDICT_SHRANK;
    if (fabs(change) <= estimate.margin)
        estimate.verdict = VERDICT_NOISE;
    return estimate;
}
