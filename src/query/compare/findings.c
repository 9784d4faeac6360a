#include "query/compare/findings.h"

#include <math.h>

#include "query/compare/changes.h"
#include "query/compare/noise.h"
#include "query/lines/line_costs.h"

/* Each takes a pass over the samples. */
#define MOST_WITH_LINES 20

/* A line is listed if it makes this much of its function's change. */
#define LEAST_PART 0.1

struct finder {
    const struct analysis *analysis;
    struct findings findings;
    bool *is_wanted; /* by name: it is ranked, and not listed yet */
};

static void find_lines(struct finding *finding, const struct analysis *analysis)
{
    struct line_costs lines = {0};
    line_costs_build_paired(&lines, analysis, finding->function->name);
    line_costs_rank(&lines, analysis, finding->measure);
    double least = fabs(finding->estimate.after - finding->estimate.before) * LEAST_PART;
    for (size_t i = 0; i < lines.count && finding->line_count < MOST_LINES_FOUND; i++) {
        const struct line_cost *line = &lines.items[i];
        struct estimate estimate = noise_estimate_line(
            analysis, line_cost_of(line, finding->measure), &line->variation[finding->measure]);
        if (line->line.number && fabs(estimate.after - estimate.before) >= least)
            finding->lines[finding->line_count++] = (struct line_finding){line->line, estimate};
    }
    ARRAY_FREE(lines);
}

static void add(struct finder *finder, struct finding finding)
{
    if (estimate_has_moved(finding.estimate) && !finding.follows &&
        finder->findings.count < MOST_WITH_LINES)
        find_lines(&finding, finder->analysis);
    finder->is_wanted[finding.function->name] = false;
    ARRAY_PUSH(finder->findings, finding);
}

static struct finding finding_of(const struct analysis *analysis, const struct function *function,
                                 enum measure measure)
{
    measure = ranking_measure(analysis, function, measure,
                              noise_judge_function(analysis, function, measure));
    return (struct finding){.function = function,
                            .measure = measure,
                            .estimate = noise_estimate_function(analysis, function, measure)};
}

static void add_if_moved(struct finder *finder, uint32_t name, enum measure measure)
{
    const struct function *function = functions_find(&finder->analysis->functions, name);
    if (!function || !finder->is_wanted[name])
        return;
    struct finding finding = finding_of(finder->analysis, function, measure);
    if (estimate_has_moved(finding.estimate))
        add(finder, finding);
}

static int compare_sizes(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order =
        COMPARE(b->estimate.before + b->estimate.after, a->estimate.before + a->estimate.after);
    return order ? order : COMPARE(a->function->name, b->function->name);
}

struct findings findings_of(const struct analysis *analysis, const struct ranking *ranking)
{
    struct finder finder = {.analysis = analysis,
                            .is_wanted = allocate(analysis->functions.name_count, sizeof(bool))};
    for (size_t i = 0; i < ranking->count; i++)
        finder.is_wanted[ranking->items[i].function->name] = true;

    struct changes changes = {0};
    changes_find(&changes, analysis);
    for (size_t i = 0; i < changes.count; i++) {
        const struct change *change = &changes.items[i];
        uint32_t name = calltree_at(&analysis->tree, change->node)->label;
        add_if_moved(&finder, name, change_measure(change));
        if (change->own_name != name)
            add_if_moved(&finder, change->own_name, MEASURE_TOTAL);
    }
    size_t moved = finder.findings.count;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct rank *rank = &ranking->items[i];
        if (!finder.is_wanted[rank->function->name])
            continue;
        struct finding finding = finding_of(analysis, rank->function, MEASURE_SELF);
        finding.follows = rank->follows;
        add(&finder, finding);
        moved = estimate_has_moved(finding.estimate) ? finder.findings.count : moved;
    }
    if (finder.findings.count > moved)
        qsort(finder.findings.items + moved, finder.findings.count - moved, sizeof(struct finding),
              compare_sizes);
    ARRAY_FREE(changes);
    free(finder.is_wanted);
    return finder.findings;
}
