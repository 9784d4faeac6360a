#include "tui/browser.h"

#include "tui/bars.h"

void browser_init(struct browser *browser, struct loader *loader, const struct query *query,
                  const struct presentation *show, command_writer *write_command)
{
    *browser = (struct browser){
        .loader = loader, .write_command = write_command, .width = 80, .height = 24};
    scene_init(&browser->scene, loader_profile(loader), query, show);
    if (show->search)
        history_add(&browser->prompt.searches, show->search);
}

void browser_free(struct browser *browser)
{
    scene_free(&browser->scene);
    prompt_free(&browser->prompt);
    panel_close(&browser->panel);
    buffer_free(&browser->clipboard);
    ARRAY_FREE(browser->foreground);
}

bool browser_awaits_commands(const struct browser *browser)
{
    /* A panel whose choice is being carried out is about to close. */
    enum task task = browser->scene.task;
    bool choice_made = browser->panel.choosing && (task == TASK_CHANGE || task == TASK_GO_BACK);
    return !browser->key_in_hand && !browser->prompt.question &&
           (choice_made || !panel_is_open(&browser->panel));
}

/*
 * Takes up the function that --select names, once it has been loaded. Its first place may become
 * too narrow to see, so it is sought again until the loading ends or the user takes over.
 */
static void take_up_selection(struct browser *browser, bool for_good)
{
    struct scene *scene = &browser->scene;
    uint32_t name =
        frames_find_text(analysis_frames(&scene->analysis), span_of(scene->show.select));
    if (functions_find(&scene->analysis.functions, name)) {
        scene->function = name;
        scene->seek_function = true;
        scene->show.select = for_good ? NULL : scene->show.select;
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

static void prepare(struct browser *browser)
{
    browser->scene.task = loader_busy(browser->loader) ? TASK_REFRESH : TASK_SHOW;

    const struct view *view = browser_view(browser);
    struct scene *scene = &browser->scene;
    void *state = browser_state(browser);
    if (scene->search_stale)
        scene_search(scene);

    place_view(browser);
    if (!browser_has_graph(browser) || scene->printing)
        return;
    if (scene->show.select)
        take_up_selection(browser, browser->key_in_hand || !loader_busy(browser->loader));
    view->prepare(state, scene, browser->region);

    bool seek = (scene->seek_function || browser->prepared_view != scene->show.view) &&
                scene->function != NO_ID && view->go_to;
    if (seek &&
        (view->function(state) != scene->function || browser->prepared_view != scene->show.view))
        view->go_to(state, scene, scene->function);
    scene->seek_function = false;
    browser->prepared_view = scene->show.view;
    /* The view may have zoomed, which takes a row for the breadcrumb. */
    if (place_view(browser) || seek)
        view->prepare(state, scene, browser->region);
}

void browser_prepare(struct browser *browser)
{
    browser->key_in_hand = true;
    prepare(browser);
    browser->key_in_hand = false;
}

/* Keys */

static void note_function(struct browser *browser)
{
    const struct view *view = browser_view(browser);
    if (browser_has_graph(browser) && view->function)
        browser->scene.function = view->function(browser_state(browser));
}

uint32_t browser_function(struct browser *browser)
{
    if (browser->scene.function == NO_ID)
        scene_say(&browser->scene, ROLE_WARNING, "Move the cursor to a function first");
    return browser->scene.function;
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
    if (show.view != VIEW_FLAME && view->function && browser->scene.function != NO_ID)
        show.select = scene_name(&browser->scene, browser->scene.function).data;
    if (view->present && browser_has_graph(browser))
        view->present(browser_state(browser), &browser->scene, &show);
    return show;
}

void browser_choose(struct browser *browser, const char *title,
                    void (*chosen)(struct browser *browser))
{
    panel_open(&browser->panel, title, "Enter choose  Space mark several  / search  Esc cancel");
    browser->panel.choosing = true;
    browser->chosen = chosen;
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
    if (entry->opens_view)
        browser->scene.show.view = entry->view;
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
    if (browser->prompt.question) {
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
    else if (key.code >= INPUT_PRESS || (key_is_mouse(key) && browser_view(browser)->takes_wheel))
        mouse_input(browser, key);
    else if (action_of_key(key) != ACTION_NONE)
        run_action(browser, action_of_key(key));
}

/* Drawing */

static const char *why_empty(const struct browser *browser)
{
    if (loader_busy(browser->loader))
        return "Waiting for samples…";
    if (!browser->scene.ready)
        return browser->scene.error.text;
    if (!costs_any(browser->scene.analysis.ledger.whole))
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
    prepare(browser);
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
