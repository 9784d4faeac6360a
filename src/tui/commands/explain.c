/* The whole name of the selected frame, with its stack. */
#include "tui/commands/commands.h"

enum {
    FRAME_WIDTH = 4,
    WIDEST_TEXT = 120,
    DEEPEST_SHOWN = 1000,
};

static void add_stack(struct panel *panel, struct selected_stack stack)
{
    const struct graph *graph = stack.graph;
    struct buffer name = {0};
    panel_add_heading(panel, graph->kind.upward ? "Calls" : "Called from");
    uint32_t node = graph_at(graph, stack.node)->parent;
    for (int shown = 0; node != NO_ID && shown < DEEPEST_SHOWN; shown++) {
        struct number share =
            format_share(analysis_share(graph->analysis, graph_at(graph, node)->total));
        buffer_set(&name, graph_name(graph, node));
        panel_add(panel, (struct panel_row){.text = buffer_string(&name), .note = share.text});
        node = graph_at(graph, node)->parent;
    }
    buffer_free(&name);
}

void command_inspect(struct browser *browser)
{
    const struct view *view = browser_view(browser);
    uint32_t name = browser_function(browser);
    if (name == NO_ID)
        return;
    struct panel *panel = &browser->panel;
    panel_open(panel, "Frame", READING_HINT);
    panel_add_wrapped(panel, answer_name(&browser->scene.answer, name),
                      MIN(browser->width - FRAME_WIDTH, WIDEST_TEXT));
    struct selected_stack stack = {0};
    if (view->stack)
        stack = view->stack(browser_state(browser));
    if (stack.graph && stack.node != GRAPH_ROOT)
        add_stack(panel, stack);
}
