#include "query/evidence/evidence.h"

#include "query/evidence/checks.h"
#include "symbols/dwarf/package.h"

static int compare_harm(const void *left, const void *right)
{
    const struct diagnostic *a = left;
    const struct diagnostic *b = right;
    int order = COMPARE(b->harm, a->harm);
    return order ? order : strcmp(a->finding, b->finding);
}

void evidence_build_with(struct evidence *evidence, const struct analysis *analysis,
                         struct stack_quality *quality)
{
    stack_quality_measure(quality, &analysis->selection);
    *evidence = (struct evidence){
        .unknown_share = share_of(quality->unknown, quality->total),
        .truncated_share = quality->knows_cuts ? share_of(quality->cut, quality->total) : NO_SHARE,
        .modules = module_list_build(analysis, quality),
    };
    evidence_check_stacks(evidence, analysis, quality);
    evidence_check_samples(evidence, analysis, quality);
    if (analysis->selection.block_event)
        evidence_check_heap(evidence, analysis);
    ARRAY_SORT(evidence->diagnostics, compare_harm);
}

void evidence_name_packages(struct evidence *evidence)
{
    struct buffer command = {0};
    for (size_t i = 0; i < evidence->diagnostics.count; i++) {
        struct diagnostic *diagnostic = &evidence->diagnostics.items[i];
        command.length = 0;
        if (diagnostic->packaged_path &&
            package_append_install(&command, span_of(diagnostic->packaged_path)))
            diagnostic->remedy =
                evidence_text(evidence, "%s; then %s", buffer_string(&command), diagnostic->then);
        diagnostic->packaged_path = NULL;
    }
    buffer_free(&command);
}

void evidence_build(struct evidence *evidence, const struct analysis *analysis)
{
    struct stack_quality quality = {0};
    evidence_build_with(evidence, analysis, &quality);
    evidence_name_packages(evidence);
    stack_quality_free(&quality);
}

void evidence_free(struct evidence *evidence)
{
    ARRAY_FREE(evidence->diagnostics);
    ARRAY_FREE(evidence->notes);
    ARRAY_FREE(evidence->modules);
    arena_free(&evidence->texts);
}

const struct diagnostic *evidence_worst(const struct evidence *evidence,
                                        const struct selection *selection)
{
    for (size_t i = 0; i < evidence->diagnostics.count; i++) {
        const struct diagnostic *diagnostic = &evidence->diagnostics.items[i];
        if (strcmp(diagnostic->kind, "idle") != 0 || !selection->hides_idle)
            return diagnostic;
    }
    return NULL;
}

void evidence_append_worst(struct buffer *out, const struct analysis *analysis, const char *lead)
{
    struct evidence evidence;
    struct stack_quality quality = {0};
    evidence_build_with(&evidence, analysis, &quality);
    const struct diagnostic *worst = evidence_worst(&evidence, &analysis->selection);
    if (worst)
        buffer_printf(out, "%s%s", lead, worst->finding);
    if (worst && evidence.diagnostics.count > 1)
        buffer_printf(out, " (and %zu more)", evidence.diagnostics.count - 1);
    stack_quality_free(&quality);
    evidence_free(&evidence);
}
