#include "tui/display.h"

#include "tui/bars.h"

/*
 * Takes up the function that --select names, once it has been loaded. Its first place may become
 * too narrow to see, so it is sought again until the loading ends or the user takes over.
 */
static void take_up_selection(struct browser *browser, bool for_good)
{
    struct scene *scene = &browser->scene;
    uint32_t name =
        frames_find_text(analysis_frames(&scene->answer.analysis), span_of(scene->show.select));
    if (functions_find(&scene->answer.analysis.functions, name)) {
        scene->function = name;
        browser->seek_function = true;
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
    browser->task = loader_busy(browser->loader) ? TASK_REFRESH : TASK_SHOW;

    const struct view *view = browser_view(browser);
    struct scene *scene = &browser->scene;
    void *state = browser_state(browser);
    if (scene->search.stale)
        scene_search(scene);

    answer_present(&scene->answer, &scene->show);
    place_view(browser);
    if (!browser_has_graph(browser) || scene->printing)
        return;
    if (scene->show.select)
        take_up_selection(browser, browser->key_in_hand || !loader_busy(browser->loader));
    view->prepare(state, scene, browser->region);

    bool seek = (browser->seek_function || browser->prepared_view != scene->show.view) &&
                scene->function != NO_ID && view->go_to;
    if (seek &&
        (view->function(state) != scene->function || browser->prepared_view != scene->show.view))
        view->go_to(state, scene, scene->function);
    browser->seek_function = false;
    browser->prepared_view = scene->show.view;
    /* The view may have zoomed, which takes a row for the breadcrumb. */
    if (place_view(browser) || seek)
        view->prepare(state, scene, browser->region);
}

void display_prepare(struct browser *browser)
{
    browser->key_in_hand = true;
    prepare(browser);
    browser->key_in_hand = false;
}

bool display_act(struct browser *browser, enum action action)
{
    display_prepare(browser);
    bool handled = browser_has_graph(browser) &&
                   browser_view(browser)->act(browser_state(browser), &browser->scene, action);
    browser_grant_request(browser);
    return handled;
}

static const char *why_empty(const struct browser *browser)
{
    if (loader_busy(browser->loader))
        return "Waiting for samples…";
    if (!browser->scene.answer.ready)
        return browser->scene.answer.error.text;
    if (!costs_any(browser->scene.answer.analysis.ledger.whole))
        return "Every sample has a weight of zero.";
    return browser->scene.unattended ? "The filters leave nothing."
                                     : "The filters leave nothing. Press u to undo the last one.";
}

struct caret display_draw(struct browser *browser, struct canvas *canvas)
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
