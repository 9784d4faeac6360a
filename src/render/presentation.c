#include "render/presentation.h"

enum {
    SIDE_BY_SIDE_WIDTH = 120
};

const char *view_name(size_t view)
{
    static const char *const names[VIEWS + 1] = {"flame",    "functions", "callers", "tree",
                                                 "timeline", "evidence",  "source"};
    return names[view];
}

const char *chains_name(size_t chains)
{
    static const char *const names[] = {"auto", "fold", "show", NULL};
    return names[chains];
}

const char *order_name(size_t order)
{
    static const char *const names[] = {"weight", "name", NULL};
    return names[order];
}

const char *panes_name(size_t panes)
{
    static const char *const names[] = {"auto", "side", "stacked", "overlay", NULL};
    return names[panes];
}

enum panes panes_for_width(enum panes panes, int width)
{
    if (panes != PANES_AUTO)
        return panes;
    return width >= SIDE_BY_SIDE_WIDTH ? PANES_SIDE : PANES_STACKED;
}

static bool parse_ranks(struct graph *graph, struct span text, struct zoom *zoom)
{
    uint64_t first = 0;
    uint64_t last = 0;
    if (!span_drop_prefix(&text, "+") || !span_to_u64(span_take_field(&text, '-'), &first) ||
        !span_to_u64(text, &last) || first < 1 || first > last ||
        last > graph_open(graph, zoom->node)->child_count)
        return false;
    zoom->first = (uint32_t)first - 1;
    zoom->count = (uint32_t)(last - first) + 1;
    return true;
}

bool zoom_parse(struct graph *graph, const char *text, struct zoom *zoom, struct error *error)
{
    *zoom = (struct zoom){GRAPH_ROOT, 0, 0};
    for (struct span rest = span_of(text); rest.length;) {
        bool leading = rest.data == text;
        struct span name = span_take_field(&rest, ';');
        uint32_t next = graph_step(graph, zoom->node, name);
        if (next != NO_ID)
            zoom->node = next;
        else if (rest.length == 0 && parse_ranks(graph, name, zoom))
            return true;
        else if (!leading || !span_equal(name, graph_name(graph, GRAPH_ROOT)))
            return FAIL(error, "--zoom: no frame '%.*s' follows '%.*s'; name each from the root on",
                        SPAN_ARGS(name), SPAN_ARGS(graph_name(graph, zoom->node)));
    }
    return true;
}

bool presentation_graph(struct graph *graph, struct zoom *zoom, const struct analysis *analysis,
                        const struct presentation *show, struct error *error)
{
    struct graph_kind kind = {
        .upward = analysis->shape.reversed,
        .fold_recursion = show->chains == CHAINS_FOLD,
    };
    graph_init(graph, analysis, kind);
    return zoom_parse(graph, show->zoom, zoom, error);
}

void zoom_append(struct buffer *out, const struct graph *graph, struct zoom zoom)
{
    graph_append_stack(out, graph, zoom.node, ";");
    if (zoom.count)
        buffer_printf(out, "%s+%u-%u", zoom.node == GRAPH_ROOT ? "" : ";", zoom.first + 1,
                      zoom.first + zoom.count);
}
