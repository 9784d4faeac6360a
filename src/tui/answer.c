#include "tui/answer.h"

#include "query/analyse.h"

#define MUCH_IN_LIBRARIES 0.25

void answer_init(struct answer *answer)
{
    *answer = (struct answer){0};
    frames_init(&answer->kept_names);
}

void answer_drop(struct answer *answer)
{
    evidence_free(&answer->evidence);
    blame_free(&answer->blame);
    analysis_free(&answer->analysis);
    answer->ready = false;
}

void answer_free(struct answer *answer)
{
    answer_drop(answer);
    stack_quality_free(&answer->quality);
    analysis_caches_free(&answer->caches);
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
    if (!analysis_run_with(analysis, profile, &query, &answer->caches, progress, error))
        return false;
    struct costs busy = analysis->ledger.whole;
    costs_subtract(&busy, analysis->ledger.omitted[OMIT_IDLE]);
    if (costs_any(busy) || asked->idle != IDLE_DEFAULT)
        return true;
    analysis_free(analysis);
    return analysis_run_with(analysis, profile, asked, &answer->caches, progress, error);
}

void answer_present(struct answer *answer, const struct presentation *show)
{
    /* The tables have a column of self weight, which their heat must agree with. */
    bool shows_self = show->self || answer->analysis.shape.reversed ||
                      show->view == VIEW_FUNCTIONS || show->view == VIEW_TREE;
    const struct blame *blame = answer->blame.role && !shows_self ? &answer->blame : NULL;
    if (answer->ready && (answer->palette.blame != blame || answer->palette.scheme != show->colors))
        palette_init(&answer->palette, &answer->analysis, show->colors, blame);
}

bool answer_run(struct answer *answer, const struct profile *profile, const struct query *query,
                enum scheme colors, struct progress *progress)
{
    if (!run_query(answer, profile, query, progress))
        return false;
    const struct analysis *analysis = &answer->analysis;
    blame_build(&answer->blame, analysis);
    palette_init(&answer->palette, analysis, colors, NULL);
    answer->suggests_own_code =
        answer->blame.moved > MUCH_IN_LIBRARIES * analysis_size(analysis, analysis_total(analysis));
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
