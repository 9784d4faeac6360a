#include "query/analysis.h"

#include "query/compare/naming.h"
#include "query/compare/pairing.h"
#include "query/compare/scope.h"

/* Durations further apart than this factor are worth a word. */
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
    uint64_t one = analysis->weight_of_one;
    size_t stacks = 0;
    size_t ones = 0;
    for (struct selected at = {0}; selection_next(&analysis->selection, &at);) {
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

/* Accounts for every sample, and marks in `node_of_stack` the stacks where some end. */
static void classify_samples(struct analysis *analysis, const struct shape *shape)
{
    analysis->counted = true;
    for (struct selected at = {0}; selection_next(&analysis->selection, &at);) {
        struct cost cost = analysis_cost_of(analysis, &at);
        uint8_t step = shape->dropped_by[at.sample->stack];
        cost_add(&analysis->whole.side[at.side], cost);
        if (analysis->selection.intervals) {
            analysis->whole.side[at.side].weight += at.sample->weight - at.weight;
            analysis->omitted[OMIT_TIME].side[at.side].weight += at.sample->weight - at.weight;
        } else {
            analysis->counted = analysis->counted && (cost.samples || !cost.weight);
        }
        if (at.omission != OMIT_NOTHING)
            cost_add(&analysis->omitted[at.omission].side[at.side], cost);
        else if (step)
            cost_add(&analysis->dropped[step - 1].side[at.side], cost);
        else if (cost.weight)
            analysis->node_of_stack[shape_end(shape, at.sample->stack)] = 1;
    }
}

/* Marks the callers of the marked stacks too, and makes room for them all. */
static void reserve_nodes(struct analysis *analysis, const struct shape *shape)
{
    const struct stacks *stacks = &analysis->profile->stacks;
    uint32_t *marks = analysis->node_of_stack;
    size_t used = 1;
    for (uint32_t id = stacks_count(stacks) - 1; id > ROOT_STACK; id--) {
        marks[shape_caller(shape, id)] |= marks[id];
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
    uint32_t *sole_name = shape_sole_names(shape);
    bool *may_merge = allocate(count, sizeof *may_merge);
    bool ok = true;
    node_of[ROOT_STACK] = ROOT_STACK;
    for (uint32_t id = ROOT_STACK + 1; id < count && ok; id++) {
        const struct stack_node *stack = stacks_at(stacks, id);
        uint32_t parent = node_of[shape_caller(shape, id)];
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

    free(may_merge);
    free(sole_name);
    return ok;
}

static void charge_samples(struct analysis *analysis, const struct shape *shape)
{
    /* Downwards, as a stack's new end is never after it. */
    uint32_t *node_of = analysis->node_of_stack;
    for (uint32_t id = stacks_count(shape->stacks); id-- > 0;)
        node_of[id] = shape->dropped_by[id] ? NO_ID : node_of[shape_end(shape, id)];

    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        if (at.weight)
            calltree_charge(&analysis->tree, at.node, at.side, analysis_cost_of(analysis, &at));
        if (analysis->selection.intervals && at.side == SIDE_MAIN)
            calltree_charge_state(&analysis->tree, at.node,
                                  analysis->profile->series.items[at.sample->series].state,
                                  at.weight);
    }
}

static bool fill_tree(struct analysis *analysis, const struct shape *shape, struct error *error)
{
    analysis->reversed = shape->reversed;
    analysis->node_of_stack = allocate(stacks_count(shape->stacks), sizeof(uint32_t));
    classify_samples(analysis, shape);
    reserve_nodes(analysis, shape);
    if (!add_nodes(analysis, shape, error) || !progress_report(analysis->progress, AT_COSTS, error))
        return false;

    analysis->homonyms =
        homonyms_find(&analysis->selection, shape, &analysis->tree, analysis->node_of_stack);
    charge_samples(analysis, shape);
    calltree_sum(&analysis->tree);
    return true;
}

static bool build_tree(struct analysis *analysis, struct error *error)
{
    struct shape *shape = &analysis->shape;
    shape_init(shape, &analysis->profile->stacks, &analysis->frames);
    if (analysis->query.merges_junk && recording_is_native(&analysis->selection.recording))
        shape_merge_junk(shape);
    if (analysis->query.strip_hex)
        pairing_strip_hex(shape);
    if (analysis->comparing && !analysis->query.exact_names)
        pairing_apply(shape, &analysis->selection);
    return shape_apply(shape, &analysis->query, &analysis->caches->ownership, analysis->progress,
                       error) &&
           progress_report(analysis->progress, AT_SAMPLES, error) &&
           fill_tree(analysis, shape, error);
}

static void list_functions(struct analysis *analysis)
{
    struct functions *functions = &analysis->functions;
    functions_build(functions, &analysis->tree, &analysis->frames);
    /* Backwards, so that each name ends with its heaviest module. */
    for (size_t i = analysis->homonyms.count; i-- > 0;) {
        const struct homonym *homonym = &analysis->homonyms.items[i];
        functions->list.items[functions->index_of_name[homonym->name] - 1].frame = homonym->frame;
    }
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

static bool scale_sides(struct analysis *analysis, struct error *error)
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
        MAX(before, after) > MIN(before, after) * FAR_APART && !scope_is_one_command(selection))
        warnings_add(&analysis->warnings, NO_ID, WARNING_OTHER,
                     "the durations differ, %s before and %s after; see --normalize",
                     format_amount(before, UNIT_NANOSECONDS).text,
                     format_amount(after, UNIT_NANOSECONDS).text);
    return true;
}

static void take_input_warnings(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    for (size_t i = 0; i < profile->warnings.list.count; i++) {
        struct warning warning = profile->warnings.list.items[i];
        if (query_uses_input(&analysis->query, profile, warning.input))
            warnings_add(&analysis->warnings, warning.input, warning.kind, "%s", warning.text);
    }
}

static bool answer(struct analysis *analysis, struct error *error)
{
    struct selection *selection = &analysis->selection;
    take_input_warnings(analysis);
    if (!selection_build(selection, analysis->profile, &analysis->query, &analysis->warnings,
                         error))
        return false;
    analysis->comparing = selection->comparing;
    analysis->event = buffer_string(&selection->event);
    analysis->unit = selection->unit;
    analysis->counts_inferred = analysis->comparing && !selection->intervals &&
                                weights_are_counts(analysis, SIDE_MAIN) &&
                                weights_are_counts(analysis, SIDE_BASE);
    if (analysis->comparing)
        analysis->in_interrupt = scope_mark_interrupts(selection);
    if (!progress_report(analysis->progress, 0, error) || !build_tree(analysis, error) ||
        (analysis->comparing && !scale_sides(analysis, error)) ||
        !progress_report(analysis->progress, AT_FUNCTIONS, error))
        return false;
    list_functions(analysis);
    if (!progress_report(analysis->progress, AT_NOISE, error))
        return false;
    if (analysis->comparing) {
        if (naming_differs(analysis))
            warnings_add(&analysis->warnings, NO_ID, WARNING_OTHER,
                         "perf's text names inlined code differently, so functions may only seem "
                         "new or gone; read the recording with --via-perf");
        noise_build(&analysis->noise, analysis);
        analysis->causes = causes_find(analysis);
    }
    return true;
}

bool analysis_run_with(struct analysis *analysis, const struct profile *profile,
                       const struct query *query, struct line_table *lines,
                       struct progress *progress, struct error *error)
{
    double scale = 1 / (double)power_of_ten(profile->decimals);
    *analysis = (struct analysis){
        .profile = profile,
        .progress = progress,
        .query = *query,
        .caches = allocate(1, sizeof *analysis->caches),
        .decimals = profile->decimals,
        .weight_of_one = power_of_ten(profile->decimals),
        .scale = {scale, scale},
        .unit_scale = scale,
    };
    analysis->lines = lines ? lines : &analysis->caches->lines;
    analysis->caches->ownership = (struct ownership){
        .profile = profile, .frames = &analysis->frames, .lines = analysis->lines};
    frames_extend(&analysis->frames, &profile->frames);
    calltree_init(&analysis->tree);
    bool ok = answer(analysis, error);
    if (!ok)
        analysis_free(analysis);
    return ok;
}

bool analysis_run(struct analysis *analysis, const struct profile *profile,
                  const struct query *query, struct progress *progress, struct error *error)
{
    return analysis_run_with(analysis, profile, query, NULL, progress, error);
}

void analysis_free(struct analysis *analysis)
{
    selection_free(&analysis->selection);
    shape_free(&analysis->shape);
    if (analysis->caches) {
        line_table_free(&analysis->caches->lines);
        ownership_free(&analysis->caches->ownership);
        free(analysis->caches->hottest_stacks);
    }
    free(analysis->caches);
    calltree_free(&analysis->tree);
    functions_free(&analysis->functions);
    ARRAY_FREE(analysis->homonyms);
    frames_free(&analysis->frames);
    warnings_free(&analysis->warnings);
    noise_free(&analysis->noise);
    causes_free(&analysis->causes);
    free(analysis->in_interrupt);
    free(analysis->node_of_stack);
    *analysis = (struct analysis){0};
}

void analysis_reverse(struct analysis *analysis)
{
    if (query_toggle_reverse(&analysis->query))
        analysis->reversed = !analysis->reversed;
}
