#include "tui/browser.h"

#include "tui/bars.h"

void browser_init(struct browser *browser, struct loader *loader, const struct query *query,
                  const struct presentation *show, command_writer *write_command)
{
    *browser = (struct browser){.loader = loader,
                                .write_command = write_command,
                                .function = NO_ID,
                                .width = 80,
                                .height = 24};
    scene_init(&browser->scene, loader->profile, query, show);
    for (enum view_id id = 0; id < VIEWS; id++)
        browser->states[id] = allocate(1, view_at(id)->size);
    if (show->search)
        history_add(&browser->searches, show->search);
}

void browser_free(struct browser *browser)
{
    for (enum view_id id = 0; id < VIEWS; id++) {
        view_at(id)->release(browser->states[id]);
        view_at(id)->destroy(browser->states[id]);
        free(browser->states[id]);
    }
    scene_free(&browser->scene);
    editor_free(&browser->editor);
    ARRAY_FREE(browser->searches);
    ARRAY_FREE(browser->filters);
    ARRAY_FREE(browser->undo);
    buffer_free(&browser->clipboard);
    panel_close(&browser->panel);
}

static void release_views(struct browser *browser)
{
    for (enum view_id id = 0; id < VIEWS; id++)
        view_at(id)->release(browser->states[id]);
}

static bool awaits_commands(const struct browser *browser)
{
    /* A panel whose choice is being carried out is about to close. */
    bool choice_made =
        browser->panel.choosing && (browser->task == TASK_CHANGE || browser->task == TASK_GO_BACK);
    return !browser->prompt && (choice_made || !panel_is_open(&browser->panel));
}

static bool analyse(struct browser *browser, enum task task)
{
    release_views(browser);
    browser->task = task;
    browser->keys_are_commands = awaits_commands(browser);
    browser->analysed_revision = browser->scene.profile->revision;
    browser->search_stale = false;
    return scene_analyse(&browser->scene, &browser->error);
}

bool browser_analyse(struct browser *browser)
{
    return analyse(browser, TASK_SHOW);
}

bool browser_refresh(struct browser *browser)
{
    return analyse(browser, TASK_REFRESH);
}

static bool turn_analysis(struct browser *browser)
{
    release_views(browser);
    browser->seek_function = browser->scene.ready && analysis_reverse(&browser->scene.analysis);
    return browser->seek_function;
}

bool browser_reverse(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    if (!turn_analysis(browser))
        return false;
    ARRAY_PUSH(browser->undo, scene->query);
    browser->quick_undo = browser->undo.count;
    scene->query.step_count = scene->analysis.query.step_count;
    memcpy(scene->query.steps, scene->analysis.query.steps, sizeof scene->query.steps);
    return true;
}

bool browser_set_query(struct browser *browser, const struct query *query)
{
    struct query old = browser->scene.query;
    browser->scene.query = *query;
    if (analyse(browser, TASK_CHANGE)) {
        ARRAY_PUSH(browser->undo, old);
        browser->seek_function = true;
        return true;
    }
    scene_say(&browser->scene, ROLE_ERROR, "%s", browser->error.text);
    browser->scene.query = old;
    analyse(browser, TASK_GO_BACK);
    return false;
}

bool browser_undo(struct browser *browser)
{
    bool was_reversed = browser->scene.analysis.reversed;
    bool quick = browser->quick_undo && browser->quick_undo == browser->undo.count;
    browser->quick_undo = 0;
    if (browser->undo.count)
        browser->scene.query = browser->undo.items[--browser->undo.count];
    else if (!query_drop_last_filter(&browser->scene.query)) /* from the command line */
        return false;
    if (!quick || !turn_analysis(browser))
        analyse(browser, TASK_GO_BACK);
    browser->seek_function = was_reversed != browser->scene.analysis.reversed;
    return true;
}

/* Takes up the function that --select names, once it has been loaded. */
static void take_up_selection(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    uint32_t name = strings_find(&scene->profile->frames.names, span_of(scene->show.select));
    if (functions_find(&scene->analysis.functions, name)) {
        browser->function = name;
        browser->seek_function = true;
        scene->show.select = NULL;
    }
}

static bool place_view(struct browser *browser)
{
    int top = bars_top_rows(browser);
    struct region old = browser->region;
    browser->region =
        (struct region){0, top, browser->width, MAX(browser->height - top - BOTTOM_ROWS, 1)};
    return browser->region.y != old.y;
}

static void prepare(struct browser *browser, bool takes_keys)
{
    browser->task = loader_busy(browser->loader) ? TASK_REFRESH : TASK_SHOW;
    browser->keys_are_commands = takes_keys && awaits_commands(browser);
    const struct view *view = browser_view(browser);
    struct scene *scene = &browser->scene;
    void *state = browser_state(browser);
    if (browser->search_stale)
        scene_search(scene);
    browser->search_stale = false;
    place_view(browser);
    if (!browser_has_graph(browser) || scene->printing)
        return;
    if (scene->show.select)
        take_up_selection(browser);
    view->prepare(state, scene, browser->region);

    bool seek = (browser->seek_function || browser->prepared_view != scene->show.view) &&
                browser->function != NO_ID && view->go_to;
    if (seek &&
        (view->function(state) != browser->function || browser->prepared_view != scene->show.view))
        view->go_to(state, scene, browser->function);
    browser->seek_function = false;
    browser->prepared_view = scene->show.view;
    /* The view may have zoomed, which takes a row for the breadcrumb. */
    if (place_view(browser) || seek)
        view->prepare(state, scene, browser->region);
}

void browser_prepare(struct browser *browser)
{
    prepare(browser, false); /* the key in hand may yet open a prompt */
}

/* Keys */

static void note_function(struct browser *browser)
{
    const struct view *view = browser_view(browser);
    if (browser_has_graph(browser) && view->function)
        browser->function = view->function(browser_state(browser));
}

uint32_t browser_function(struct browser *browser)
{
    if (browser->function == NO_ID)
        scene_say(&browser->scene, ROLE_WARNING, "Move the cursor to a function first");
    return browser->function;
}

bool browser_view_act(struct browser *browser, enum action action)
{
    browser_prepare(browser);
    return browser_has_graph(browser) &&
           browser_view(browser)->act(browser_state(browser), &browser->scene, action);
}

struct presentation browser_presentation(struct browser *browser)
{
    const struct view *view = browser_view(browser);
    struct presentation show = browser->scene.show;
    show.zoom = NULL;
    show.select = NULL;
    if (*browser->scene.search_error.text)
        show.search = NULL;
    if (show.view != VIEW_FLAME && view->function && browser->function != NO_ID)
        show.select = frames_text(&browser->scene.profile->frames, browser->function).data;
    if (view->present && browser_has_graph(browser))
        view->present(browser_state(browser), &browser->scene, &show);
    return show;
}

void browser_ask(struct browser *browser, const struct prompt *prompt, struct span text,
                 const struct history *history)
{
    browser->prompt = prompt;
    editor_start(&browser->editor, text, history);
}

void browser_choose(struct browser *browser, const char *title,
                    void (*chosen)(struct browser *browser))
{
    panel_open(&browser->panel, title, "Enter choose  Space mark several  Esc cancel");
    browser->panel.choosing = true;
    browser->chosen = chosen;
}

static void prompt_key(struct browser *browser, struct key key)
{
    const struct prompt *prompt = browser->prompt;
    struct editor *editor = &browser->editor;
    bool answered = prompt->one_key && key_is_text(key);
    if (answered)
        editor_key(editor, key);
    if (answered || key.code == INPUT_ENTER) {
        browser->prompt = NULL;
        prompt->accept(browser, scene_keep(&browser->scene, buffer_span(&editor->text)));
    } else if (key.code == INPUT_ESCAPE || key.code == CONTROL('c') || key.code == CONTROL('g') ||
               key.code == (uint8_t)prompt->passes) {
        browser->prompt = NULL;
        if (prompt->cancel)
            prompt->cancel(browser);
    } else {
        editor_key(editor, key);
        if (prompt->change)
            prompt->change(browser, buffer_string(&editor->text));
    }
}

static void panel_input(struct browser *browser, struct key key)
{
    enum panel_outcome outcome = panel_key(&browser->panel, key);
    if (outcome == PANEL_CHOSEN)
        browser->chosen(browser);
    if (outcome != PANEL_STAYS)
        panel_close(&browser->panel);
}

static void mouse_input(struct browser *browser, struct key key)
{
    const struct view *view = browser_view(browser);
    struct region region = browser->region;
    bool inside = region_contains(region, key.x, key.y);
    if (key.y == 0 && key.code == INPUT_PRESS)
        browser->scene.show.view = bars_tab_at(browser, key.x);
    else if (browser_has_graph(browser) && view->point && (inside || key.code >= INPUT_DRAG)) {
        struct key relative = {key.code, key.x - region.x, key.y - region.y};
        view->point(browser_state(browser), &browser->scene, relative);
    }
}

static void run_action(struct browser *browser, enum action action)
{
    const struct action_entry *entry = action_at(action);
    if (!entry->always && !browser_has_graph(browser))
        return;
    if (action >= ACTION_VIEW_FIRST && action <= ACTION_VIEW_LAST)
        browser->scene.show.view = (enum view_id)(action - ACTION_VIEW_FIRST);
    else if (entry->run)
        entry->run(browser);
    else
        browser_view_act(browser, action);
}

void browser_key(struct browser *browser, struct key key)
{
    if (key.code == INPUT_NOTHING)
        return;
    if (key.code < INPUT_DRAG)
        browser->scene.message.length = 0;
    if (browser->prompt) {
        if (!key_is_mouse(key))
            prompt_key(browser, key);
        return;
    }
    /* Quitting need not wait for a view that will never be seen. */
    if (action_of_key(key) != ACTION_QUIT) {
        browser_prepare(browser);
        note_function(browser);
    }
    if (panel_is_open(&browser->panel))
        panel_input(browser, key);
    else if (key.code >= INPUT_PRESS)
        mouse_input(browser, key);
    else if (action_of_key(key) != ACTION_NONE)
        run_action(browser, action_of_key(key));
    if (browser->scene.wants_query)
        browser_set_query(browser, &browser->scene.wanted);
    browser->scene.wants_query = false;
}

/* Drawing */

static const char *why_empty(const struct browser *browser)
{
    if (loader_busy(browser->loader))
        return "Waiting for samples…";
    if (!browser->scene.ready)
        return browser->error.text;
    if (!costs_any(browser->scene.analysis.whole))
        return "Every sample has a weight of zero.";
    return browser->scene.unattended ? "The filters leave nothing."
                                     : "The filters leave nothing. Press u to undo the last one.";
}

struct caret browser_draw(struct browser *browser, struct canvas *canvas)
{
    browser->width = canvas->width;
    browser->height = canvas->height;
    browser->depth = canvas->depth;
    if (canvas->width < LEAST_WIDTH || canvas->height < LEAST_HEIGHT) {
        view_draw_notice(canvas, (struct region){0, 0, canvas->width, canvas->height},
                         canvas->width < 16 ? "too small" : "Window too small");
        return (struct caret){0};
    }
    prepare(browser, true);
    struct view_status status = {0};
    if (browser_has_graph(browser)) {
        browser_view(browser)->draw(browser_state(browser), &browser->scene, canvas,
                                    browser->region);
        browser_view(browser)->describe(browser_state(browser), &browser->scene, &status);
    } else {
        view_draw_notice(canvas, browser->region, why_empty(browser));
    }
    bars_draw_top(browser, &status, canvas);
    struct caret caret = bars_draw_bottom(browser, &status, canvas);
    detail_free(&status.detail);
    if (panel_is_open(&browser->panel))
        panel_draw(&browser->panel, canvas);
    return caret;
}
