#include "tui/scene.h"

#include "layout/shorten.h"
#include "query/analyse.h"
#include "query/compare/noise.h"
#include "tui/views/view.h"

enum {
    NAME_WIDTH = 24
};

void scene_init(struct scene *scene, const struct profile *profile, const struct query *query,
                const struct presentation *show)
{
    *scene = (struct scene){.profile = profile, .query = *query, .show = *show, .function = NO_ID};
    frames_init(&scene->kept_names);
    for (enum view_id id = 0; id < VIEWS; id++)
        scene->states[id] = allocate(1, view_at(id)->size);
}

static void release_views(struct scene *scene)
{
    for (enum view_id id = 0; id < VIEWS; id++)
        view_at(id)->release(scene->states[id]);
}

/* Ids differ from one analysis to the next, as each makes up names of its own. */
static void map_names(struct scene *scene, const struct frames *from, struct frames *to)
{
    struct name_map map = {from, to};
    name_map_apply(&map, &scene->function);
    for (enum view_id id = 0; id < VIEWS; id++) {
        if (view_at(id)->map_names)
            view_at(id)->map_names(scene->states[id], &map);
    }
}

static void free_analysis(struct scene *scene)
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

void scene_drop_analysis(struct scene *scene)
{
    if (!scene->ready)
        return;
    release_views(scene);
    frames_free(&scene->kept_names);
    frames_init(&scene->kept_names);
    map_names(scene, &scene->analysis.frames, &scene->kept_names);
    free_analysis(scene);
}

void scene_free(struct scene *scene)
{
    release_views(scene);
    for (enum view_id id = 0; id < VIEWS; id++) {
        view_at(id)->destroy(scene->states[id]);
        free(scene->states[id]);
    }
    free_analysis(scene);
    stack_quality_free(&scene->quality);
    line_table_free(&scene->lines);
    frames_free(&scene->kept_names);
    ARRAY_FREE(scene->undo);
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
    if (!analysis_run_with(analysis, scene->profile, &query, &scene->lines, scene->progress, error))
        return false;
    struct costs busy = analysis->ledger.whole;
    costs_subtract(&busy, analysis->ledger.omitted[OMIT_IDLE]);
    if (costs_any(busy) || scene->query.idle != IDLE_DEFAULT)
        return true;
    analysis_free(analysis);
    return analysis_run_with(analysis, scene->profile, &scene->query, &scene->lines,
                             scene->progress, error);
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

static bool would_own_code_help(const struct scene *scene)
{
    const struct analysis *analysis = &scene->analysis;
    const struct function *hottest =
        functions_find(&analysis->functions, scene->palette.hottest_name);
    if (!hottest || query_count_steps(&scene->query, STEP_OWN_CODE) ||
        analysis_owner(analysis, hottest->frame) != OWNER_SYSTEM)
        return false;
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        if (analysis_share(analysis, function->total) >= scene->palette.hottest / 2 &&
            analysis_owner(analysis, function->frame) == OWNER_USER)
            return true;
    }
    return false;
}

bool scene_analyse(struct scene *scene, enum task task)
{
    struct error *error = &scene->error;
    scene->task = task;
    scene_drop_analysis(scene); /* first, so that memory never holds two */
    if (!run_query(scene, error))
        return false;
    palette_init(&scene->palette, &scene->analysis, scene->show.colors);
    scene->suggests_own_code = would_own_code_help(scene);
    evidence_build_with(&scene->evidence, &scene->analysis, &scene->quality);
    if ((scene->analysis.comparison && !find_changes(scene, error)) ||
        !progress_report(scene->progress, 0.99, error)) {
        free_analysis(scene);
        return false;
    }
    map_names(scene, &scene->kept_names, &scene->analysis.frames);
    scene->ready = true;
    scene_search(scene);
    return true;
}

/* Turning the graph bottom-up or back needs no new analysis. */
static bool apply_query(struct scene *scene, const struct query *query, enum task task)
{
    struct query reversed = scene->query;
    bool reverses =
        scene->ready && query_toggle_reverse(&reversed) && query_equal(&reversed, query);
    scene->query = *query;
    if (!reverses)
        return scene_analyse(scene, task);
    release_views(scene);
    analysis_reverse(&scene->analysis);
    return true;
}

bool scene_set_query(struct scene *scene, const struct query *query)
{
    struct query old = scene->query;
    if (apply_query(scene, query, TASK_CHANGE)) {
        ARRAY_PUSH(scene->undo, old);
        scene->seek_function = true;
        return true;
    }
    scene_say(scene, ROLE_ERROR, "%s", scene->error.text);
    apply_query(scene, &old, TASK_GO_BACK);
    return false;
}

bool scene_undo(struct scene *scene)
{
    struct query query = scene->query;
    if (scene->undo.count)
        query = scene->undo.items[--scene->undo.count];
    else if (!query_drop_last_filter(&query)) /* from the command line */
        return false;
    bool was_reversed = scene->analysis.shape.reversed;
    apply_query(scene, &query, TASK_GO_BACK);
    scene->seek_function = was_reversed != scene->analysis.shape.reversed;
    return true;
}

void scene_search(struct scene *scene)
{
    search_free(&scene->search);
    scene->search_revision++;
    scene->search_stale = false;
    scene->search_error.text[0] = '\0';
    if (scene->ready && scene->show.search && *scene->show.search)
        search_run(&scene->search, &scene->analysis, scene->show.search, &scene->search_error);
}

/* A library's function says little without the user's function that calls it. */
static void append_own_caller(struct buffer *text, const struct scene *scene, uint32_t node)
{
    const struct calltree *tree = &scene->analysis.tree;
    while (node != ROOT_STACK &&
           analysis_owner(&scene->analysis, tree->frames.items[node]) != OWNER_USER)
        node = calltree_at(tree, node)->parent;
    if (node == ROOT_STACK)
        return;
    buffer_add(text, " in ");
    shorten(text, scene_name(scene, calltree_at(tree, node)->label), NAME_WIDTH);
}

static void tell_of_change(struct scene *scene, const struct change *change)
{
    struct buffer text = {0};
    uint32_t name = calltree_at(&scene->analysis.tree, change->node)->label;
    shorten(&text, scene_name(scene, name), NAME_WIDTH);
    if (change->in_library && !change_is_spread(change))
        append_own_caller(&text, scene, change->node);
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
                                frames_find_text(analysis_frames(&scene->analysis), span_of(name))))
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
