#include "tui/scene.h"

void scene_init(struct scene *scene, struct profile *profile, const struct query *query,
                const struct presentation *show)
{
    *scene = (struct scene){.profile = profile, .query = *query, .show = *show};
}

static void forget_analysis(struct scene *scene)
{
    search_free(&scene->search);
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
    if (!analysis_run(analysis, scene->profile, &query, error))
        return false;
    struct costs busy = analysis->whole;
    costs_subtract(&busy, analysis->omitted[OMIT_IDLE]);
    if (costs_any(busy) || scene->query.idle != IDLE_DEFAULT)
        return true;
    analysis_free(analysis);
    return analysis_run(analysis, scene->profile, &scene->query, error);
}

bool scene_analyse(struct scene *scene, struct error *error)
{
    forget_analysis(scene); /* first, so that memory never holds two */
    scene->ready = run_query(scene, error);
    if (!scene->ready)
        return false;
    palette_init(&scene->palette, &scene->analysis, scene->show.colors);
    scene_search(scene);
    return true;
}

void scene_search(struct scene *scene)
{
    search_free(&scene->search);
    scene->search_error.text[0] = '\0';
    if (scene->ready && scene->show.search && *scene->show.search)
        search_run(&scene->search, &scene->analysis, scene->show.search, &scene->search_error);
}

bool scene_check_zoom(const struct scene *scene, struct error *error)
{
    struct graph graph;
    struct zoom zoom;
    bool found = presentation_graph(&graph, &zoom, &scene->analysis, &scene->show, error);
    graph_free(&graph);
    return found;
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
