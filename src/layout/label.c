#include "layout/label.h"

#include "base/text.h"
#include "layout/shorten.h"

#define LINK " › "

enum {
    LEAST_NAME = 2,      /* a letter and an ellipsis */
    LONGEST_SPELLED = 6, /* frames in a chain that is written out whole */
};

static enum shortening append_name(struct buffer *out, const struct graph *graph, uint32_t node,
                                   int columns)
{
    const struct graph_node *at = graph_at(graph, node);
    struct span name = graph_name(graph, node);
    if (frames_at(analysis_frames(graph->analysis), at->frame)->kind != KIND_PROCESS)
        return shorten(out, name, columns);
    text_append_cut(out, name, columns);
    return text_width(name) > columns ? SHORT_CUT : SHORT_WHOLE;
}

static enum shortening append_node(struct buffer *out, const struct graph *graph, uint32_t node,
                                   int columns)
{
    uint32_t repeats = graph_at(graph, node)->repeats;
    struct number count = format_count(repeats);
    int rest = columns - 2 - text_width(span_of(count.text));
    if (repeats <= 1 || rest < 2 * LEAST_NAME)
        return append_name(out, graph, node, columns);
    enum shortening step = append_name(out, graph, node, rest);
    buffer_printf(out, " ×%s", count.text);
    return step;
}

void label_node(struct buffer *out, const struct graph *graph, uint32_t node, int columns)
{
    append_node(out, graph, node, columns);
}

static void append_link(struct buffer *out, const struct graph *graph, uint32_t node,
                        enum shortening step)
{
    shorten_to(out, graph_name(graph, node), step);
    if (graph_at(graph, node)->repeats > 1)
        buffer_printf(out, " ×%s", format_count(graph_at(graph, node)->repeats).text);
}

/* "a › b › c" if `whole`, otherwise "a › … › featured › …". */
static void append_links(struct buffer *out, const struct graph *graph, const struct box *box,
                         uint32_t featured, bool whole, enum shortening step)
{
    bool in_gap = false;
    uint32_t node = box->node;
    for (uint32_t i = 0; i < box->count; i++, node = graph_at(graph, node)->first_child) {
        bool shown = whole || i == 0 || node == featured;
        if (i > 0 && (shown || !in_gap))
            buffer_add(out, LINK);
        if (shown)
            append_link(out, graph, node, step);
        else if (!in_gap)
            buffer_add(out, "…");
        in_gap = !shown;
    }
}

static enum shortening append_chain(struct buffer *out, const struct graph *graph,
                                    const struct box *box, uint32_t featured, int columns)
{
    static const struct {
        bool whole;
        enum shortening step;
    } forms[] = {{true, SHORT_NO_DETAILS}, {true, SHORT_CLASS}, {false, SHORT_CLASS}};
    size_t start = out->length;
    for (size_t i = 0; i < COUNT_OF(forms) && columns > 8; i++) {
        if (forms[i].whole && box->count > LONGEST_SPELLED)
            continue;
        append_links(out, graph, box, featured, forms[i].whole, forms[i].step);
        struct span text = span_from(buffer_span(out), start);
        if (text_head(text, columns).length == text.length)
            return SHORT_WHOLE;
        out->length = start;
    }
    /* In a comparison, the sign of the change stands there already. */
    bool is_marked = columns > LEAST_NAME && !graph->analysis->comparison;
    buffer_add(out, is_marked ? "›" : "");
    return append_node(out, graph, featured, columns - is_marked);
}

static enum shortening append_title(struct buffer *out, const struct graph *graph,
                                    const struct box *box, uint32_t featured, int columns)
{
    if (box->kind == BOX_BLOCK) {
        struct number count = format_count(box->count);
        bool fits = text_width(span_of(count.text)) < columns;
        /* In a comparison, a plus means growth. */
        buffer_printf(out, "%s%s", graph->analysis->comparison ? "…" : "+", fits ? count.text : "");
        return fits ? SHORT_WHOLE : SHORT_CUT;
    }
    if (columns < LEAST_NAME && text_width(graph_name(graph, featured)) > columns)
        return SHORT_CUT;
    if (box->kind == BOX_CHAIN)
        return append_chain(out, graph, box, featured, columns);
    return append_node(out, graph, featured, columns);
}

bool label_box(struct buffer *out, const struct graph *graph, const struct box *box,
               uint32_t featured, const char *figure, int columns)
{
    if (columns <= 0)
        return false;
    size_t start = out->length;
    enum shortening alone = append_title(out, graph, box, featured, columns);
    int rest = columns - 1 - text_width(span_of(figure));
    if (!*figure || alone == SHORT_CUT || rest <= 0)
        return alone != SHORT_CUT;

    /* The figure may cost a name its package, but not its class or any of its letters. */
    size_t end = out->length;
    if (append_title(out, graph, box, featured, rest) > MAX(alone, SHORT_CLASS)) {
        out->length = end;
    } else {
        buffer_splice(out, start, end - start, SPAN(""));
        buffer_printf(out, " %s", figure);
    }
    return true;
}
