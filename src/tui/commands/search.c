/* Searching, live as the pattern is typed. */
#include "query/pattern.h"
#include "tui/commands/commands.h"
#include "tui/display.h"

static void set_search(struct browser *browser, const char *pattern)
{
    browser->scene.show.search = pattern && *pattern ? pattern : NULL;
    browser->scene.search.stale = true; /* a pasted pattern is run once, not once for each letter */
}

static void accept_search(struct browser *browser, const char *pattern)
{
    set_search(browser, pattern);
    if (*pattern)
        history_add(&browser->prompt.searches, pattern);
}

static void cancel_search(struct browser *browser)
{
    set_search(browser, browser->prompt.subject);
}

void command_search(struct browser *browser)
{
    static const struct question question = {
        .label = "/", .accept = accept_search, .change = set_search, .cancel = cancel_search};
    browser->prompt.subject = browser->scene.show.search;
    prompt_ask(&browser->prompt, &question, SPAN(""), &browser->prompt.searches);
    set_search(browser, NULL);
}

void command_search_selected(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    uint32_t name = browser_function(browser);
    if (name == NO_ID)
        return;
    struct buffer pattern = {0};
    pattern_exactly(&pattern, answer_name(&scene->answer, name));
    scene->show.search = buffer_string(&pattern);
    scene_search(scene);
    /* Smart case has let in a name that differs only in its capitals. */
    if (scene->search.matches.function_count > 1)
        buffer_splice(&pattern, 0, 0, SPAN("(?-i)"));
    accept_search(browser, scene_keep(scene, buffer_span(&pattern)));
    buffer_free(&pattern);
}

static void go_to_match(struct browser *browser, enum action action)
{
    struct scene *scene = &browser->scene;
    if (!scene->show.search && browser->prompt.searches.count)
        set_search(browser, ARRAY_LAST(browser->prompt.searches));
    if (!scene->show.search)
        message_say(&scene->message, ROLE_WARNING, "There is no search yet; / starts one");
    else
        display_act(browser, action);
}

void command_next_match(struct browser *browser)
{
    go_to_match(browser, ACTION_NEXT_MATCH);
}

void command_previous_match(struct browser *browser)
{
    go_to_match(browser, ACTION_PREVIOUS_MATCH);
}

void command_back(struct browser *browser)
{
    if (!display_act(browser, ACTION_BACK))
        set_search(browser, NULL);
}
