#include "query/analysis.h"

#include "query/compare/pairing.h"

/* Totals or durations further apart than this factor are worth a word. */
#define FAR_APART 1.5

/* Roughly how much of the work is done before each stage. */
#define AT_SAMPLES 0.2
#define AT_NODES 0.3
#define AT_COSTS 0.6
#define AT_FUNCTIONS 0.7
#define AT_NOISE 0.85

#define REPORT_EVERY 0x10000U

/*
 * Whether the weights of an input without counts are evidently counts all the same. Sampling
 * leaves many stacks that were seen just once, which no period or size would.
 */
static bool weights_are_counts(const struct analysis *analysis, enum side side)
{
    const struct profile *profile = analysis->profile;
    size_t stacks = 0;
    size_t ones = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        if (!analysis->selection.series[sample->series].on[side] || sample->count ||
            !sample->weight)
            continue;
        if (*profile->series.items[sample->series].unit || profile->decimals)
            return false;
        stacks++;
        ones += sample->weight == 1;
    }
    return stacks == 0 || (ones >= 3 && ones * 20 >= stacks);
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
            struct cost cost = analysis_cost_of(analysis, sample);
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

/* Marks the callers of the marked stacks too, and makes room for them all. */
static void reserve_nodes(struct analysis *analysis)
{
    const struct stacks *stacks = &analysis->profile->stacks;
    uint32_t *marks = analysis->node_of_stack;
    size_t used = 1;
    for (uint32_t id = stacks_count(stacks) - 1; id > ROOT_STACK; id--) {
        marks[stacks_at(stacks, id)->parent] |= marks[id];
        used += marks[id];
    }
    ARRAY_RESERVE(analysis->tree.nodes.nodes, used);
    ARRAY_RESERVE(analysis->tree.frames, used);
}

static bool add_nodes(struct analysis *analysis, const struct shape *shape, struct error *error)
{
    const struct stacks *stacks = &analysis->profile->stacks;
    uint32_t count = stacks_count(stacks);
    uint32_t *node_of = analysis->node_of_stack;
    uint32_t *sole_name = shape_sole_names(shape, analysis->profile);
    bool *may_merge = allocate(count, sizeof *may_merge);
    bool ok = true;
    node_of[ROOT_STACK] = ROOT_STACK;
    for (uint32_t id = ROOT_STACK + 1; id < count && ok; id++) {
        const struct stack_node *stack = stacks_at(stacks, id);
        uint32_t parent = node_of[stack->parent];
        uint32_t frame = shape->frame_of[stack->label];
        may_merge[id] = may_merge[stack->parent] || sole_name[stack->label] == NO_ID;
        if (!node_of[id])
            node_of[id] = NO_ID;
        else if (shape->hidden[id])
            node_of[id] = parent;
        else if (may_merge[id])
            node_of[id] = calltree_child(&analysis->tree, analysis_frames(analysis), parent, frame);
        else
            node_of[id] =
                calltree_add_child(&analysis->tree, parent, sole_name[stack->label], frame);
        if (id % REPORT_EVERY == 0)
            ok = progress_report(analysis->progress, AT_NODES + (AT_COSTS - AT_NODES) * id / count,
                                 error);
    }
    /* Downwards, as a stack's new end is never after it. */
    for (uint32_t id = count; id-- > 0;)
        node_of[id] = shape->dropped_by[id] ? NO_ID : node_of[shape_end(shape, id)];
    free(may_merge);
    free(sole_name);
    return ok;
}

static void charge_samples(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        for (enum side side = SIDE_MAIN; side < SIDES; side++) {
            uint32_t node = analysis_node_of(analysis, sample, side);
            if (node != NO_ID && sample->weight)
                calltree_charge(&analysis->tree, node, side, analysis_cost_of(analysis, sample));
        }
    }
    calltree_sum(&analysis->tree);
}

static bool build_tree(struct analysis *analysis, struct profile *profile, struct error *error)
{
    struct shape shape;
    shape_init(&shape, profile);
    if (analysis->query.strip_hex)
        pairing_strip_hex(&shape, &profile->frames);
    if (analysis->comparing && !analysis->query.exact_names)
        pairing_apply(&shape, profile, &analysis->selection);
    bool ok = shape_apply(&shape, profile, &analysis->query, analysis->progress, error) &&
              progress_report(analysis->progress, AT_SAMPLES, error);
    if (ok) {
        analysis->reversed = shape.reversed;
        analysis->node_of_stack = allocate(stacks_count(&profile->stacks), sizeof(uint32_t));
        sort_out_samples(analysis, &shape);
        reserve_nodes(analysis);
        ok = add_nodes(analysis, &shape, error) &&
             progress_report(analysis->progress, AT_COSTS, error);
    }
    shape_free(&shape);
    if (ok)
        charge_samples(analysis);
    return ok;
}

/* One run's worth of what the base is scaled by, or 0 if that is not known. */
static double norm_of(const struct analysis *analysis, enum side side)
{
    const struct query *query = &analysis->query;
    double runs = MAX(analysis->selection.runs[side], 1);
    if (analysis->normalization == NORMALIZE_DURATION)
        return (double)analysis->selection.duration[side] / runs;
    if (analysis->normalization == NORMALIZE_OPS)
        return (side == SIDE_BASE) != query->swapped ? query->ops_before : query->ops_after;
    if (analysis->normalization != NORMALIZE_TOTAL)
        return 1;
    /* Before any reshaping, or focusing on a function would hide that it changed. */
    uint64_t weight = analysis->whole.side[side].weight;
    for (enum omission omission = 0; omission < OMISSIONS; omission++)
        weight -= analysis->omitted[omission].side[side].weight;
    return (double)weight / runs;
}

static bool scale_sides(struct analysis *analysis, struct profile *profile, struct error *error)
{
    const struct selection *selection = &analysis->selection;
    bool by_default = analysis->query.normalization == NORMALIZE_DEFAULT;
    analysis->normalization = analysis->query.normalization;
    if (by_default)
        analysis->normalization = selection->one_recording ? NORMALIZE_DURATION : NORMALIZE_NONE;
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        analysis->scale[side] /= MAX(selection->runs[side], 1);

    double before = norm_of(analysis, SIDE_BASE);
    double after = norm_of(analysis, SIDE_MAIN);
    if (before > 0 && after > 0)
        analysis->scale[SIDE_BASE] *= after / before;
    else if (analysis->normalization == NORMALIZE_DURATION)
        return FAIL(error, "cannot normalise by duration: %s %s", before > 0 ? "after" : "before",
                    selection->timed ? "covers no time" : "has no time stamps");

    before = share_of((double)selection->duration[SIDE_BASE], selection->runs[SIDE_BASE]);
    after = share_of((double)selection->duration[SIDE_MAIN], selection->runs[SIDE_MAIN]);
    if (by_default && !selection->timed && !analysis->query.swapped && before > 0 && after > 0 &&
        MAX(before, after) > MIN(before, after) * FAR_APART)
        profile_warn(profile, WARNING_OTHER,
                     "the durations differ, %s before and %s after; see --normalize",
                     format_amount(before, UNIT_NANOSECONDS).text,
                     format_amount(after, UNIT_NANOSECONDS).text);
    return true;
}

static bool answer(struct analysis *analysis, struct profile *profile, struct error *error)
{
    struct selection *selection = &analysis->selection;
    if (!selection_build(selection, profile, &analysis->query, error))
        return false;
    analysis->comparing = selection->comparing;
    analysis->event = buffer_string(&selection->event);
    analysis->unit = selection->unit;
    analysis->counts_inferred = analysis->comparing && weights_are_counts(analysis, SIDE_MAIN) &&
                                weights_are_counts(analysis, SIDE_BASE);
    if (!progress_report(analysis->progress, 0, error) || !build_tree(analysis, profile, error) ||
        (analysis->comparing && !scale_sides(analysis, profile, error)) ||
        !progress_report(analysis->progress, AT_FUNCTIONS, error))
        return false;
    functions_build(&analysis->functions, &analysis->tree, &profile->frames);
    if (!progress_report(analysis->progress, AT_NOISE, error))
        return false;
    if (analysis->comparing)
        noise_build(&analysis->noise, analysis);
    return true;
}

bool analysis_run(struct analysis *analysis, struct profile *profile, const struct query *query,
                  struct progress *progress, struct error *error)
{
    double scale = 1 / (double)power_of_ten(profile->decimals);
    *analysis = (struct analysis){
        .profile = profile,
        .progress = progress,
        .query = *query,
        .sample_count = profile->samples.count,
        .scale = {scale, scale},
        .unit_scale = scale,
    };
    calltree_init(&analysis->tree);
    bool ok = answer(analysis, profile, error);
    if (!ok)
        analysis_free(analysis);
    return ok;
}

void analysis_free(struct analysis *analysis)
{
    selection_free(&analysis->selection);
    calltree_free(&analysis->tree);
    functions_free(&analysis->functions);
    noise_free(&analysis->noise);
    free(analysis->node_of_stack);
    *analysis = (struct analysis){0};
}

bool analysis_reverse(struct analysis *analysis)
{
    struct query *query = &analysis->query;
    struct error full;
    if (query->step_count && query->steps[query->step_count - 1].kind == STEP_REVERSE)
        query->step_count--;
    else if (!query_add_step(query, STEP_REVERSE, NULL, &full))
        return false;
    analysis->reversed = !analysis->reversed;
    return true;
}
