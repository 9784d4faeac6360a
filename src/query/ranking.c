#include "query/ranking.h"

#include <math.h>

#include "query/compare/noise.h"

static int compare_ranks(const void *left, const void *right, void *context)
{
    const struct rank *a = left;
    const struct rank *b = right;
    const struct frames *frames = context;
    int order = COMPARE(b->key, a->key);
    order = order ? order : COMPARE(b->second_key, a->second_key);
    return order ? order
                 : span_compare(frames_text(frames, a->function->name),
                                frames_text(frames, b->function->name));
}

enum measure ranking_measure(const struct analysis *analysis, const struct function *function,
                             enum measure measure, enum verdict verdict)
{
    const struct cause *cause = analysis_cause(analysis, function);
    bool whole = verdict == VERDICT_NEW || verdict == VERDICT_GONE ||
                 (cause && analysis->scale.counted && cause->whole);
    return whole ? MEASURE_TOTAL : measure;
}

/* Whether it is library code that only came or went with a caller. */
static bool follows_its_caller(const struct analysis *analysis, const struct function *function)
{
    return analysis->scale.counted && costs_any(analysis->comparison->causes.changed) &&
           !analysis_cause(analysis, function)->notable &&
           analysis_owner(analysis, function->frame) == OWNER_SYSTEM;
}

static struct rank rank_of(const struct analysis *analysis, const struct function *function,
                           enum measure measure)
{
    struct costs first = function_costs(function, measure);
    struct costs second =
        function_costs(function, measure == MEASURE_SELF ? MEASURE_TOTAL : MEASURE_SELF);
    if (!analysis->comparison)
        return (struct rank){function, analysis_size(analysis, first),
                             analysis_size(analysis, second), false, false};
    enum verdict verdict = noise_judge_function(analysis, function, measure);
    double size = fabs(analysis_change(
        analysis, function_costs(function, ranking_measure(analysis, function, measure, verdict))));
    /* Of a chain that came or went as a whole, the function that holds the cost is first. */
    if (verdict == VERDICT_NEW || verdict == VERDICT_GONE)
        second = function->self;
    bool notable = noise_is_notable(analysis, first, verdict);
    bool follows = notable && verdict != VERDICT_NOISE && measure == MEASURE_SELF &&
                   follows_its_caller(analysis, function);
    double key = size;
    if (verdict == VERDICT_NOISE)
        key = -1 - 1 / (1 + size);
    else if (follows)
        key = -1 / (1 + size);
    return (struct rank){function, key, fabs(analysis_change(analysis, second)), notable, follows};
}

void ranking_build(struct ranking *ranking, const struct analysis *analysis,
                   const struct search *search, enum measure measure, bool by_name)
{
    ranking->count = 0;
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        if (search->active && !search_matches(search, function->name))
            continue;
        struct rank rank = rank_of(analysis, function, measure);
        if (by_name)
            rank.key = rank.second_key = 0;
        rank.follows = rank.follows && !search->active; /* it was asked for */
        ARRAY_PUSH(*ranking, rank);
    }
    struct frames frames = *analysis_frames(analysis); /* qsort_r() takes nothing const */
    if (ranking->count > 1)
        qsort_r(ranking->items, ranking->count, sizeof *ranking->items, compare_ranks, &frames);
}

double ranking_margin(const struct analysis *analysis, struct costs costs)
{
    double all = (double)analysis_total(analysis).side[SIDE_MAIN].samples;
    if (!analysis->scale.counted || analysis->selection.intervals || all == 0)
        return -1;
    /* Agresti and Coull's two extra samples each way keep it sane near 0 and 1. */
    double share = ((double)costs.side[SIDE_MAIN].samples + 2) / (all + 4);
    return 1.96 * sqrt(share * (1 - share) / (all + 4));
}

/* Whether less weight means less running time, which is not so for bytes or for waiting. */
static bool measures_speed(const struct selection *selection)
{
    enum quantity quantity = selection->quantity;
    return quantity == QUANTITY_CPU_TIME || quantity == QUANTITY_CYCLES;
}

void ranking_append_bound(struct buffer *out, const struct analysis *analysis, struct costs costs)
{
    double share = analysis_share(analysis, costs);
    if (share >= 1)
        buffer_add(out, "nothing is left");
    else if (measures_speed(&analysis->selection))
        buffer_printf(out, share < 0.9 ? "at most %.2f× faster" : "at most %.0f× faster",
                      1 / (1 - share));
    else if (!*analysis->selection.unit)
        buffer_printf(out, "at most %s less weight", format_share(share).text);
    else
        buffer_printf(out, "at most %s less",
                      format_amount(analysis_size(analysis, costs), analysis->selection.unit).text);
}
