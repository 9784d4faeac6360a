#include "tui/scene.h"

#include "layout/shorten.h"

enum {
    NAME_WIDTH = 28
};

void scene_init(struct scene *scene, struct profile *profile, const struct query *query,
                const struct presentation *show)
{
    *scene = (struct scene){.profile = profile, .query = *query, .show = *show};
}

static void forget_analysis(struct scene *scene)
{
    search_free(&scene->search);
    search_free(&scene->changed[false]);
    search_free(&scene->changed[true]);
    ARRAY_FREE(scene->changes);
    scene->change_number = 0;
    evidence_free(&scene->evidence);
    analysis_free(&scene->analysis);
    scene->ready = false;
}

void scene_free(struct scene *scene)
{
    forget_analysis(scene);
    buffer_free(&scene->message);
    arena_free(&scene->texts);
}

/* By default the idle task is hidden, unless it is all there is. */
static bool run_query(struct scene *scene, struct error *error)
{
    struct analysis *analysis = &scene->analysis;
    struct query query = scene->query;
    if (query.idle == IDLE_DEFAULT)
        query.idle = IDLE_HIDDEN;
    if (!analysis_run(analysis, scene->profile, &query, scene->progress, error))
        return false;
    struct costs busy = analysis->whole;
    costs_subtract(&busy, analysis->omitted[OMIT_IDLE]);
    if (costs_any(busy) || scene->query.idle != IDLE_DEFAULT)
        return true;
    analysis_free(analysis);
    return analysis_run(analysis, scene->profile, &scene->query, scene->progress, error);
}

static bool find_changes(struct scene *scene, struct error *error)
{
    for (int grown = 0; grown <= 1; grown++) {
        if (!progress_report(scene->progress, 0.9 + 0.03 * grown, error))
            return false;
        search_changes(&scene->changed[grown], &scene->analysis, grown);
    }
    if (!progress_report(scene->progress, 0.96, error))
        return false;
    changes_find(&scene->changes, &scene->analysis);
    return true;
}

bool scene_analyse(struct scene *scene, struct error *error)
{
    forget_analysis(scene); /* first, so that memory never holds two */
    if (!run_query(scene, error))
        return false;
    palette_init(&scene->palette, &scene->analysis, scene->show.colors);
    evidence_build(&scene->evidence, &scene->analysis);
    if ((scene->analysis.comparing && !find_changes(scene, error)) ||
        !progress_report(scene->progress, 0.99, error)) {
        forget_analysis(scene);
        return false;
    }
    scene->ready = true;
    scene_search(scene);
    return true;
}

void scene_search(struct scene *scene)
{
    search_free(&scene->search);
    scene->search_revision++;
    scene->search_error.text[0] = '\0';
    if (scene->ready && scene->show.search && *scene->show.search)
        search_run(&scene->search, &scene->analysis, scene->show.search, &scene->search_error);
}

struct query *scene_change_query(struct scene *scene)
{
    scene->wanted = scene->query;
    scene->wants_query = true;
    return &scene->wanted;
}

static void tell_of_change(struct scene *scene, const struct change *change)
{
    struct buffer text = {0};
    uint32_t name = calltree_at(&scene->analysis.tree, change->node)->label;
    shorten(&text, frames_text(&scene->profile->frames, name), NAME_WIDTH);
    if (change->verdict != VERDICT_UNKNOWN)
        buffer_printf(&text, " %s%s,",
                      change->verdict == VERDICT_NEW || change->verdict == VERDICT_GONE ? "is "
                                                                                        : "",
                      verdict_name(change->verdict));
    buffer_printf(&text, " %s of the base", format_change(change->share, false).text);
    if (change->places > 1)
        buffer_printf(&text, " in %u places", change->places);
    scene_say(scene, change->share > 0 ? ROLE_GREW : ROLE_SHRANK, "Change %zu of %zu: %s",
              scene->change_number, scene->changes.count, buffer_string(&text));
    buffer_free(&text);
}

const struct change *scene_next_change(struct scene *scene, bool forward)
{
    size_t count = scene->changes.count;
    if (count == 0) {
        scene_say(scene, ROLE_PLAIN, "No change stands out from the noise");
        return NULL;
    }
    if (forward)
        scene->change_number = scene->change_number % count + 1;
    else
        scene->change_number = scene->change_number > 1 ? scene->change_number - 1 : count;
    const struct change *change = &scene->changes.items[scene->change_number - 1];
    tell_of_change(scene, change);
    return change;
}

uint32_t scene_step_change(struct scene *scene, struct graph *graph, bool forward)
{
    const struct change *change = scene_next_change(scene, forward);
    return change ? change_in_graph(change, graph) : NO_ID;
}

bool scene_check_zoom(const struct scene *scene, struct error *error)
{
    struct graph graph;
    struct zoom zoom;
    bool found = presentation_graph(&graph, &zoom, &scene->analysis, &scene->show, error);
    graph_free(&graph);
    return found;
}

bool scene_check_selection(const struct scene *scene, struct error *error)
{
    const char *name = scene->show.select;
    if (name && !functions_find(&scene->analysis.functions,
                                strings_find(&scene->profile->frames.names, span_of(name))))
        return FAIL(error, "--select: there is no function '%s'", name);
    return true;
}

const char *scene_keep(struct scene *scene, struct span text)
{
    return arena_copy(&scene->texts, text).data;
}

const char *scene_keep_path(struct scene *scene, const char *path)
{
    const char *home = span_starts(span_of(path), "~/") ? getenv("HOME") : NULL;
    struct buffer full = {0};
    buffer_printf(&full, "%s%s", home ? home : "", home ? path + 1 : path);
    const char *kept = scene_keep(scene, buffer_span(&full));
    buffer_free(&full);
    return kept;
}

void scene_say(struct scene *scene, enum role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    scene->message.length = 0;
    buffer_vprintf(&scene->message, format, arguments);
    scene->message_role = role;
    va_end(arguments);
}
