/* Changing the browser's query, and carrying the views over from one answer to the next. */
#include "tui/browser.h"

static void release_views(struct browser *browser)
{
    for (enum view_id id = 0; id < VIEWS; id++)
        view_at(id)->release(browser->states[id]);
}

/* Ids differ from one analysis to the next, as each makes up names of its own. */
static void map_names(struct browser *browser, const struct frames *from, struct frames *to)
{
    struct name_map map = {from, to};
    name_map_apply(&map, &browser->scene.function);
    for (enum view_id id = 0; id < VIEWS; id++) {
        if (view_at(id)->map_names)
            view_at(id)->map_names(browser->states[id], &map);
    }
}

void browser_drop_analysis(struct browser *browser)
{
    struct answer *answer = &browser->scene.answer;
    if (!answer->ready)
        return;
    release_views(browser);
    frames_free(&answer->kept_names);
    frames_init(&answer->kept_names);
    map_names(browser, &answer->analysis.frames, &answer->kept_names);
    scene_drop_answer(&browser->scene);
}

bool browser_analyse(struct browser *browser, enum task task)
{
    struct answer *answer = &browser->scene.answer;
    browser->task = task;
    browser_drop_analysis(browser); /* first, so that memory never holds two */
    if (!scene_run_query(&browser->scene, browser->progress))
        return false;
    map_names(browser, &answer->kept_names, &answer->analysis.frames);
    scene_search(&browser->scene);
    return true;
}

/* Turning the graph bottom-up or back needs no new analysis. */
static bool apply_query(struct browser *browser, const struct query *query, enum task task)
{
    struct scene *scene = &browser->scene;
    struct query reversed = scene->query;
    bool reverses =
        scene->answer.ready && query_toggle_reverse(&reversed) && query_equal(&reversed, query);
    scene->query = *query;
    if (!reverses)
        return browser_analyse(browser, task);
    release_views(browser);
    analysis_reverse(&scene->answer.analysis);
    return true;
}

bool browser_set_query(struct browser *browser, const struct query *query)
{
    struct scene *scene = &browser->scene;
    struct query old = scene->query;
    if (apply_query(browser, query, TASK_CHANGE)) {
        ARRAY_PUSH(browser->undo, old);
        browser->seek_function = true;
        return true;
    }
    message_say(&scene->message, ROLE_ERROR, "%s", scene->answer.error.text);
    apply_query(browser, &old, TASK_GO_BACK);
    return false;
}

bool browser_undo(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    struct query query = scene->query;
    if (browser->undo.count)
        query = browser->undo.items[--browser->undo.count];
    else if (!query_drop_last_filter(&query)) /* from the command line */
        return false;
    bool was_reversed = scene->answer.analysis.shape.reversed;
    apply_query(browser, &query, TASK_GO_BACK);
    browser->seek_function = was_reversed != scene->answer.analysis.shape.reversed;
    return true;
}

void browser_grant_request(struct browser *browser)
{
    struct query_request request = browser->scene.request;
    browser->scene.request.pending = false;
    if (request.pending)
        browser_set_query(browser, &request.query);
}
