/* Commands that open something to read. */
#include "tui/commands/commands.h"

#define READING_HINT "Up Down scroll  Esc close"

enum {
    FRAME_WIDTH = 4,
    WIDEST_TEXT = 120,
    DEEPEST_SHOWN = 1000,
};

static void add_heading(struct panel *panel, const char *text)
{
    if (panel->rows.count)
        panel_add(panel, (struct panel_row){0});
    panel_add(panel, (struct panel_row){.text = text, .heading = true});
}

void command_help(struct browser *browser)
{
    static const struct panel_row reading[] = {
        {.lead = "width", .text = "the weight of a frame, with all that it calls"},
        {.lead = "red", .text = "the weight is spent here; pale frames pass it on"},
        {.lead = "+12", .text = "12 frames that are too narrow to draw"},
        {.lead = "a › … › z", .text = "a chain of frames that only pass weight on; also ›z"},
        {.lead = "f ×9", .text = "recursion, 9 deep"},
        {.lead = "▲ ▼", .text = "the tower goes on off the screen"},
        {.lead = "mouse", .text = "click to select, twice to zoom; the wheel scrolls"},
    };
    struct panel *panel = &browser->panel;
    panel_open(panel, "Help", READING_HINT);
    struct buffer keys = {0};
    for (enum action action = ACTION_NONE; action < ACTIONS; action++) {
        const struct action_entry *entry = action_at(action);
        if (entry->heading)
            add_heading(panel, entry->heading);
        keys.length = 0;
        action_append_keys(&keys, action);
        if (entry->help)
            panel_add(panel, (struct panel_row){.lead = buffer_string(&keys), .text = entry->help});
    }
    buffer_free(&keys);
    add_heading(panel, "Reading the graph");
    for (size_t i = 0; i < COUNT_OF(reading); i++)
        panel_add(panel, reading[i]);
}

static void add_stack(struct panel *panel, struct selected_stack stack)
{
    const struct graph *graph = stack.graph;
    struct buffer name = {0};
    add_heading(panel, graph->kind.upward ? "Calls" : "Called from");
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
    panel_add_wrapped(panel, scene_name(&browser->scene, name),
                      MIN(browser->width - FRAME_WIDTH, WIDEST_TEXT));
    struct selected_stack stack = {0};
    if (view->stack)
        stack = view->stack(browser_state(browser));
    if (stack.graph && stack.node != GRAPH_ROOT)
        add_stack(panel, stack);
}
