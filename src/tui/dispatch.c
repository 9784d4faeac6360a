#include "tui/dispatch.h"

#include "tui/bars.h"
#include "tui/display.h"
#include "tui/keymap.h"

static void prompt_input(struct browser *browser, struct key key)
{
    const struct question *question = browser->prompt.question;
    struct editor *editor = &browser->prompt.editor;
    bool answered = question->one_key && key_is_text(key);
    if (answered)
        editor_key(editor, key);
    if (answered || key.code == INPUT_ENTER) {
        browser->prompt.question = NULL;
        question->accept(browser, scene_keep(&browser->scene, buffer_span(&editor->text)));
    } else if (key.code == INPUT_ESCAPE || key.code == CONTROL('c') || key.code == CONTROL('g') ||
               key.code == (uint8_t)question->passes) {
        browser->prompt.question = NULL;
        if (question->cancel)
            question->cancel(browser);
    } else {
        editor_key(editor, key);
        if (question->change)
            question->change(browser, buffer_string(&editor->text));
    }
}

static void note_function(struct browser *browser)
{
    const struct view *view = browser_view(browser);
    if (browser_has_graph(browser) && view->function)
        browser->scene.function = view->function(browser_state(browser));
}

static void panel_input(struct browser *browser, struct key key)
{
    enum panel_outcome outcome = panel_key(&browser->panel, key, action_of_key(key));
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
        browser_grant_request(browser);
    }
}

static void run_action(struct browser *browser, enum action action)
{
    const struct action_entry *entry = action_at(action);
    if (!entry->always && !browser_has_graph(browser))
        return;
    if (action == ACTION_SOURCE_VIEW)
        browser->scene.show.instructions = false;
    if (entry->opens_view)
        browser->scene.show.view = entry->view;
    else if (entry->run)
        entry->run(browser);
    else
        display_act(browser, action);
}

void dispatch_key(struct browser *browser, struct key key)
{
    if (key.code == INPUT_NOTHING)
        return;
    if (key.code < INPUT_DRAG)
        browser->scene.message.text.length = 0;
    browser->scene.message.follows_key = true;
    if (browser->prompt.question) {
        if (!key_is_mouse(key))
            prompt_input(browser, key);
        return;
    }
    /* Quitting need not wait for a view that will never be seen. */
    if (action_of_key(key) != ACTION_QUIT) {
        display_prepare(browser);
        note_function(browser);
    }
    if (panel_is_open(&browser->panel))
        panel_input(browser, key);
    else if (key.code >= INPUT_PRESS || (key_is_mouse(key) && browser_view(browser)->takes_wheel))
        mouse_input(browser, key);
    else if (action_of_key(key) != ACTION_NONE)
        run_action(browser, action_of_key(key));
}
