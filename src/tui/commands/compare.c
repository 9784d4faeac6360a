/* Commands that start and adjust a comparison. */
#include "query/summary.h"
#include "tui/commands/commands.h"
#include "tui/display.h"
#include "tui/loading.h"

static void accept_base(struct browser *browser, const char *text)
{
    if (!*text)
        return;
    if (loader_busy(browser->loader) || strcmp(text, "-") == 0) {
        message_say(&browser->scene.message, ROLE_ERROR, "%s",
                    strcmp(text, "-") ? "Wait for the loading to end, or stop it with Ctrl-C"
                                      : "Name a file");
        return;
    }
    loading_add_base(browser, scene_keep_path(&browser->scene, text));
}

void command_compare(struct browser *browser)
{
    static const struct question question = {.label = "Compare with: ", .accept = accept_base};
    if (display_act(browser, ACTION_COMPARE))
        return;
    message_say(&browser->scene.message, ROLE_DIM,
                "The file to take as 'before'. In the timeline, d compares a time range.");
    prompt_ask(&browser->prompt, &question, SPAN(""), NULL);
}

static bool is_comparing(struct browser *browser)
{
    bool comparing = browser->scene.answer.analysis.comparison;
    if (!comparing)
        message_say(&browser->scene.message, ROLE_WARNING, "This is for comparisons; d starts one");
    return comparing;
}

void command_panes(struct browser *browser)
{
    struct presentation *show = &browser->scene.show;
    if (!is_comparing(browser))
        return;
    enum panes now = panes_for_width(show->panes, browser->width);
    if (show->view == VIEW_FLAME)
        show->panes = now == PANES_OVERLAY ? PANES_SIDE : now + 1;
    show->view = VIEW_FLAME;
}

static void seek_change(struct browser *browser, const struct change *change)
{
    struct scene *scene = &browser->scene;
    scene->function = calltree_at(&scene->answer.analysis.tree, change->node)->label;
    browser->seek_function = true;
}

/* The flame graph leaves a change that is spread to the Callers view, for that one step. */
static void go_to_change(struct browser *browser, enum action action)
{
    struct scene *scene = &browser->scene;
    if (!is_comparing(browser))
        return;
    if (scene->changes.left_flame && scene->show.view == VIEW_CALLERS) {
        scene->show.view = VIEW_FLAME;
        scene->function = NO_ID;
        display_prepare(browser);
    }
    scene->changes.left_flame = false;
    if (!display_act(browser, action)) {
        /* A view that cannot go there itself is sent to the function. */
        const struct change *change =
            change_tour_step(&scene->changes, &scene->answer.analysis, action == ACTION_NEXT_CHANGE,
                             &scene->message);
        if (change)
            seek_change(browser, change);
    } else if (scene->changes.left_flame) {
        scene->show.view = VIEW_CALLERS;
        seek_change(browser, &scene->changes.list.items[scene->changes.number - 1]);
    }
}

void command_next_change(struct browser *browser)
{
    go_to_change(browser, ACTION_NEXT_CHANGE);
}

void command_previous_change(struct browser *browser)
{
    go_to_change(browser, ACTION_PREVIOUS_CHANGE);
}

static void normalize(struct browser *browser, enum normalization normalization)
{
    struct query query = browser->scene.query;
    query.normalization = normalization;
    browser_set_query(browser, &query);
}

static void skip_operations(struct browser *browser)
{
    normalize(browser, NORMALIZE_NONE);
}

static void accept_operations(struct browser *browser, const char *text)
{
    struct query query = browser->scene.query;
    struct buffer option = {0};
    struct error error;
    buffer_printf(&option, "%s%s", *text ? "ops=" : "none", text);
    if (normalization_parse(buffer_span(&option), &query, &error))
        browser_set_query(browser, &query);
    else
        message_say(&browser->scene.message, ROLE_ERROR, "%s", error.text);
    buffer_free(&option);
}

void command_normalize(struct browser *browser)
{
    static const struct question question = {.label = "Operations: ",
                                             .accept = accept_operations,
                                             .cancel = skip_operations,
                                             .passes = '='};
    const struct analysis *analysis = &browser->scene.answer.analysis;
    if (!is_comparing(browser))
        return;
    enum normalization next = analysis->scale.normalization == NORMALIZE_OPS
                                  ? NORMALIZE_NONE
                                  : analysis->scale.normalization + 1;
    if (next == NORMALIZE_DURATION &&
        !(analysis->selection.duration[SIDE_MAIN] && analysis->selection.duration[SIDE_BASE]))
        next = NORMALIZE_OPS;
    if (next != NORMALIZE_OPS) {
        normalize(browser, next);
        return;
    }
    message_say(&browser->scene.message, ROLE_DIM,
                "The work done BEFORE:AFTER, such as 100:250; or Enter for no normalisation");
    prompt_ask(&browser->prompt, &question, SPAN(""), NULL);
}

void command_swap(struct browser *browser)
{
    struct query query = browser->scene.query;
    query.swapped = !query.swapped;
    if (is_comparing(browser))
        browser_set_query(browser, &query);
}
