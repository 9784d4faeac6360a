#include "query/compare/normalization.h"

#include "query/compare/scope.h"

/* Durations further apart than this factor are worth a word. */
#define FAR_APART 1.5

/* Sampling leaves many stacks that were seen just once, which no period or size would. */
static bool weights_are_counts(const struct selection *selection, enum side side)
{
    const struct profile *profile = selection->profile;
    uint64_t one = power_of_ten(profile->decimals);
    size_t stacks = 0;
    size_t ones = 0;
    for (struct selected at = {0}; selection_next(selection, &at);) {
        const struct sample *sample = at.sample;
        if (at.side != side || sample->count || !sample->weight)
            continue;
        if (*profile->series.items[sample->series].unit || sample->weight % one != 0)
            return false;
        stacks++;
        ones += sample->weight == one;
    }
    return stacks == 0 || (ones >= 3 && ones * 20 >= stacks);
}

bool normalization_finds_counts(const struct selection *selection)
{
    return !selection->intervals && weights_are_counts(selection, SIDE_MAIN) &&
           weights_are_counts(selection, SIDE_BASE);
}

/* One run's worth of what the base is scaled by, or 0 if that is not known. */
static double norm_of(const struct analysis *analysis, enum side side)
{
    const struct query *query = &analysis->query;
    double runs = MAX(analysis->selection.runs[side], 1);
    if (analysis->scale.normalization == NORMALIZE_DURATION)
        return (double)analysis->selection.duration[side] / runs;
    if (analysis->scale.normalization == NORMALIZE_OPS)
        return (side == SIDE_BASE) != query->swapped ? query->ops_before : query->ops_after;
    if (analysis->scale.normalization != NORMALIZE_TOTAL)
        return 1;
    /* Before any reshaping, or focusing on a function would hide that it changed. */
    uint64_t weight = analysis->ledger.whole.side[side].weight;
    for (enum omission omission = 0; omission < OMISSIONS; omission++)
        weight -= analysis->ledger.omitted[omission].side[side].weight;
    return (double)weight / runs;
}

bool normalization_apply(struct analysis *analysis, struct error *error)
{
    const struct selection *selection = &analysis->selection;
    bool by_default = analysis->query.normalization == NORMALIZE_DEFAULT;
    analysis->scale.normalization = analysis->query.normalization;
    if (by_default)
        analysis->scale.normalization =
            selection->one_recording ? NORMALIZE_DURATION : NORMALIZE_NONE;
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        analysis->scale.of_side[side] /= MAX(selection->runs[side], 1);

    double before = norm_of(analysis, SIDE_BASE);
    double after = norm_of(analysis, SIDE_MAIN);
    if (before > 0 && after > 0)
        analysis->scale.of_side[SIDE_BASE] *= after / before;
    else if (analysis->scale.normalization == NORMALIZE_DURATION)
        return FAIL(error, "cannot normalise by duration: %s %s", before > 0 ? "after" : "before",
                    selection->timed ? "covers no time" : "has no time stamps");

    before = share_of((double)selection->duration[SIDE_BASE], selection->runs[SIDE_BASE]);
    after = share_of((double)selection->duration[SIDE_MAIN], selection->runs[SIDE_MAIN]);
    if (by_default && !selection->timed && !analysis->query.swapped && before > 0 && after > 0 &&
        MAX(before, after) > MIN(before, after) * FAR_APART && !scope_is_one_command(selection))
        warnings_add(&analysis->warnings, NO_ID, WARNING_OTHER,
                     "the durations differ, %s before and %s after; see --normalize",
                     format_amount(before, UNIT_NANOSECONDS).text,
                     format_amount(after, UNIT_NANOSECONDS).text);
    return true;
}
