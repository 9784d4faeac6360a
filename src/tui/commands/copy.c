/* Commands that copy. Copying can fail unseen, so the text is shown too. */
#include "base/text.h"
#include "tui/commands/commands.h"

static void copy(struct browser *browser, const char *title)
{
    panel_open(&browser->panel, title, "Sent to the clipboard if the terminal allows; Esc closes");
    browser->panel.bare = true;
    panel_add_unbroken(&browser->panel, buffer_span(&browser->clipboard), browser->width);
}

void command_copy_stack(struct browser *browser)
{
    const struct view *view = browser_view(browser);
    struct selected_stack stack = {0};
    if (view->stack)
        stack = view->stack(browser_state(browser));
    struct path path = {0}; /* from the cursor to the base of its graph */
    for (uint32_t node = stack.node; stack.graph && node != NO_ID;
         node = graph_at(stack.graph, node)->parent) {
        if (graph_at(stack.graph, node)->name != ROOT_NAME)
            ARRAY_PUSH(path, graph_at(stack.graph, node)->name);
    }
    if (path.count == 0 && browser_function(browser) == NO_ID)
        return;
    if (path.count == 0)
        ARRAY_PUSH(path, browser->scene.function);

    /* Always from the caller to the callee, and safe to paste. */
    bool upward = stack.graph && stack.graph->kind.upward;
    browser->clipboard.length = 0;
    for (size_t i = 0; i < path.count; i++) {
        buffer_add(&browser->clipboard, i ? ";" : "");
        text_append_safe(
            &browser->clipboard,
            answer_name(&browser->scene.answer, path.items[upward ? i : path.count - 1 - i]));
    }
    ARRAY_FREE(path);
    copy(browser, "Stack");
}

static bool reads_a_pipe(const struct profile *profile, const struct query *query)
{
    for (uint32_t i = 0; i < profile->inputs.count; i++) {
        if (!query_uses_input(query, profile, i))
            continue;
        struct span path = span_of(profile->inputs.items[i].path);
        if (span_is(path, "-") || span_starts(path, "/dev/") || span_starts(path, "/proc/"))
            return true;
    }
    return false;
}

void command_copy_command(struct browser *browser)
{
    struct presentation show = browser_presentation(browser);
    browser->clipboard.length = 0;
    browser->write_command(&browser->clipboard, browser->scene.profile, &browser->loader->options,
                           &browser->scene.query, &show);
    copy(browser, reads_a_pipe(browser->scene.profile, &browser->scene.query)
                      ? "Command for this view; the input was piped, and must be again"
                      : "Command for this view");
}
