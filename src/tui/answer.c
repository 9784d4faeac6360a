#include "tui/answer.h"

#include "query/analyse.h"

void answer_init(struct answer *answer)
{
    *answer = (struct answer){0};
    frames_init(&answer->kept_names);
}

void answer_drop(struct answer *answer)
{
    evidence_free(&answer->evidence);
    analysis_free(&answer->analysis);
    answer->ready = false;
}

void answer_free(struct answer *answer)
{
    answer_drop(answer);
    stack_quality_free(&answer->quality);
    line_table_free(&answer->lines);
    frames_free(&answer->kept_names);
}

/* By default the idle task is hidden, unless it is all there is. */
static bool run_query(struct answer *answer, const struct profile *profile,
                      const struct query *asked, struct progress *progress)
{
    struct analysis *analysis = &answer->analysis;
    struct error *error = &answer->error;
    struct query query = *asked;
    if (query.idle == IDLE_DEFAULT)
        query.idle = IDLE_HIDDEN;
    if (!analysis_run_with(analysis, profile, &query, &answer->lines, progress, error))
        return false;
    struct costs busy = analysis->ledger.whole;
    costs_subtract(&busy, analysis->ledger.omitted[OMIT_IDLE]);
    if (costs_any(busy) || asked->idle != IDLE_DEFAULT)
        return true;
    analysis_free(analysis);
    return analysis_run_with(analysis, profile, asked, &answer->lines, progress, error);
}

static bool would_own_code_help(const struct answer *answer, const struct query *query)
{
    const struct analysis *analysis = &answer->analysis;
    const struct function *hottest =
        functions_find(&analysis->functions, answer->palette.hottest_name);
    if (!hottest || query_count_steps(query, STEP_OWN_CODE) ||
        analysis_owner(analysis, hottest->frame) != OWNER_SYSTEM)
        return false;
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        if (analysis_share(analysis, function->total) >= answer->palette.hottest / 2 &&
            analysis_owner(analysis, function->frame) == OWNER_USER)
            return true;
    }
    return false;
}

bool answer_run(struct answer *answer, const struct profile *profile, const struct query *query,
                enum scheme colors, struct progress *progress)
{
    if (!run_query(answer, profile, query, progress))
        return false;
    palette_init(&answer->palette, &answer->analysis, colors);
    answer->suggests_own_code = would_own_code_help(answer, query);
    evidence_build_with(&answer->evidence, &answer->analysis, &answer->quality);
    answer->ready = true;
    return true;
}

bool answer_check_zoom(const struct answer *answer, const struct presentation *show,
                       struct error *error)
{
    struct graph graph;
    struct zoom zoom;
    bool found = presentation_graph(&graph, &zoom, &answer->analysis, show, error);
    graph_free(&graph);
    return found;
}

bool answer_check_selection(const struct answer *answer, const struct presentation *show,
                            struct error *error)
{
    const char *name = show->select;
    if (name &&
        !functions_find(&answer->analysis.functions,
                        frames_find_text(analysis_frames(&answer->analysis), span_of(name))))
        return FAIL(error, "--select: there is no function '%s'", name);
    return true;
}
