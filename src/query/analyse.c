#include "query/analyse.h"

#include "query/compare/causes.h"
#include "query/compare/naming.h"
#include "query/compare/noise.h"
#include "query/compare/normalization.h"
#include "query/compare/pairing.h"
#include "query/compare/scope.h"
#include "query/heap/summing.h"
#include "query/select.h"
#include "query/tree_builder.h"

/* Roughly how much of the work is done before each stage. */
#define AT_SAMPLES 0.2
#define AT_FUNCTIONS 0.7
#define AT_NOISE 0.85

static bool build_tree(struct analysis *analysis, struct error *error)
{
    struct shape *shape = &analysis->shape;
    shape_init(shape, &analysis->profile->stacks, &analysis->frames);
    if (analysis->query.merges_junk && recording_is_native(&analysis->selection.recording))
        shape_merge_junk(shape);
    if (analysis->query.strip_hex)
        pairing_strip_hex(shape);
    if (analysis->comparison && !analysis->query.exact_names) {
        pairing_apply(shape, &analysis->selection);
        analysis->comparison->is_named_apart =
            naming_reconcile(shape, &analysis->selection, &analysis->warnings);
    }
    shape_name_processes_apart(shape);
    return shape_apply(shape, &analysis->query, &analysis->caches->ownership, analysis->progress,
                       error) &&
           progress_report(analysis->progress, AT_SAMPLES, error) && tree_build(analysis, error);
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
    if (selection->comparing) {
        analysis->comparison = allocate(1, sizeof *analysis->comparison);
        analysis->comparison->in_interrupt = scope_mark_interrupts(selection);
        analysis->scale.counts_inferred = normalization_finds_counts(selection);
    }
    if (!progress_report(analysis->progress, 0, error) || !build_tree(analysis, error) ||
        (analysis->comparison && !normalization_apply(analysis, error)) ||
        !progress_report(analysis->progress, AT_FUNCTIONS, error))
        return false;
    list_functions(analysis);
    if (selection->block_event)
        analysis->heap = heap_totals_find(analysis);
    if (!progress_report(analysis->progress, AT_NOISE, error))
        return false;
    if (analysis->comparison) {
        noise_build(&analysis->comparison->noise, analysis);
        analysis->comparison->causes = causes_find(analysis);
    }
    return true;
}

bool analysis_run_with(struct analysis *analysis, const struct profile *profile,
                       const struct query *query, struct analysis_caches *caches,
                       struct progress *progress, struct error *error)
{
    double scale = 1 / (double)power_of_ten(profile->decimals);
    *analysis = (struct analysis){
        .profile = profile,
        .progress = progress,
        .query = *query,
        .caches = caches ? caches : allocate(1, sizeof *caches),
        .owns_caches = !caches,
        .scale = {.of_side = {scale, scale},
                  .of_sample = scale,
                  .decimals = profile->decimals,
                  .weight_of_one = power_of_ten(profile->decimals)},
    };
    analysis->lines = &analysis->caches->lines;
    free(analysis->caches->hottest_stacks);
    analysis->caches->hottest_stacks = NULL;
    frames_extend(&analysis->frames, &profile->frames);
    calltree_init(&analysis->tree);
    bool ok = ownership_renew(&analysis->caches->ownership, profile, &analysis->frames,
                              analysis->lines, &query->own, error) &&
              answer(analysis, error);
    if (!ok)
        analysis_free(analysis);
    return ok;
}

bool analysis_run(struct analysis *analysis, const struct profile *profile,
                  const struct query *query, struct progress *progress, struct error *error)
{
    return analysis_run_with(analysis, profile, query, NULL, progress, error);
}
