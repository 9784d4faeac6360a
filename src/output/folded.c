#include "output/folded.h"

#include <errno.h>
#include <math.h>

/*
 * Lines come out sorted without being held. Each node gives its parent up to two entries: its own
 * line, "name 12", and the lines of its descendants, which all start with "name;". Sorting these
 * texts among siblings sorts the lines.
 */
struct entry {
    uint32_t node;
    size_t prefix; /* the length of the text before its name */
    bool is_line;
    struct costs self;
};

struct writer {
    const struct analysis *analysis;
    const struct calltree *tree;
    ARRAY(struct entry) waiting; /* the last is next */
    struct buffer line;
    struct buffer left;
    struct buffer right;
};

/* Other readers skip a line that is only a weight, so that gets a name too. */
static struct span name_of(const struct writer *writer, const struct entry *entry)
{
    if (entry->node == ROOT_STACK)
        return SPAN(NO_STACK_NAME);
    const struct frames *frames = analysis_frames(writer->analysis);
    struct span name = frames_text(frames, calltree_at(writer->tree, entry->node)->label);
    if (frames_at(frames, writer->tree->frames.items[entry->node])->kind == KIND_PROCESS)
        span_drop_suffix(&name, PROCESS_SUFFIX);
    bool is_alone = entry->is_line && entry->prefix == 0;
    return is_alone && span_trim(name).length == 0 ? SPAN(NO_STACK_NAME) : name;
}

static void append_weight(struct buffer *out, const struct analysis *analysis, struct costs costs,
                          enum side side)
{
    unsigned decimals = analysis->scale.decimals;
    double factor = analysis->scale.of_side[side] / analysis->scale.of_sample;
    uint64_t weight = costs.side[side].weight;
    if (factor != 1) {
        /* A mean or a normalised weight gets three more decimals where they fit. */
        double scaled = (double)weight * factor;
        unsigned more = scaled < 1e15 ? 3 : 0;
        weight = (uint64_t)fmin(round(scaled * (double)power_of_ten(more)), (double)MAX_WEIGHT);
        decimals += more;
    }
    buffer_add_byte(out, ' ');
    buffer_add(out, format_decimal(weight, decimals).text);
}

static void append_entry(struct buffer *out, const struct writer *writer, const struct entry *entry)
{
    buffer_append(out, name_of(writer, entry));
    if (!entry->is_line) {
        buffer_add_byte(out, ';');
        return;
    }
    if (writer->analysis->comparison)
        append_weight(out, writer->analysis, entry->self, SIDE_BASE);
    append_weight(out, writer->analysis, entry->self, SIDE_MAIN);
}

static int compare_descending(const void *left, const void *right, void *context)
{
    struct writer *writer = context;
    const struct entry *a = left;
    const struct entry *b = right;
    struct span a_name = name_of(writer, a);
    struct span b_name = name_of(writer, b);
    int order = span_compare(span_head(b_name, a_name.length), span_head(a_name, b_name.length));
    if (order)
        return order;
    writer->left.length = writer->right.length = 0;
    append_entry(&writer->left, writer, a);
    append_entry(&writer->right, writer, b);
    return span_compare(buffer_span(&writer->right), buffer_span(&writer->left));
}

static void offer_line(struct writer *writer, uint32_t node)
{
    struct costs self = calltree_self(writer->tree, node);
    if (costs_any(self))
        ARRAY_PUSH(writer->waiting, (struct entry){node, writer->line.length, true, self});
}

/* Adds the entries for the children of `node`, and sorts all from `first` on. */
static void offer_children(struct writer *writer, uint32_t node, size_t first)
{
    const struct calltree *tree = writer->tree;
    for (uint32_t child = calltree_at(tree, node)->first_child; child != ROOT_STACK;
         child = calltree_at(tree, child)->next_sibling) {
        offer_line(writer, child);
        if (calltree_at(tree, child)->first_child != ROOT_STACK)
            ARRAY_PUSH(writer->waiting,
                       (struct entry){.node = child, .prefix = writer->line.length});
    }
    if (writer->waiting.count > first + 1)
        qsort_r(writer->waiting.items + first, writer->waiting.count - first, sizeof(struct entry),
                compare_descending, writer);
}

/* `chosen` marks the stacks to write, or is NULL for all. */
static void write_stacks(struct sink *sink, const struct analysis *analysis, const bool *chosen)
{
    struct calltree part = {0};
    struct writer writer = {.analysis = analysis, .tree = &analysis->tree};
    if (analysis->shape.reversed || chosen) {
        if (!calltree_extract(&part, &analysis->tree, analysis_frames(analysis), chosen,
                              analysis->shape.reversed, sink->progress))
            sink->failure = ECANCELED;
        writer.tree = &part;
    }

    offer_line(&writer, ROOT_STACK);
    offer_children(&writer, ROOT_STACK, 0);
    while (writer.waiting.count && sink_ok(sink)) {
        struct entry entry = writer.waiting.items[--writer.waiting.count];
        writer.line.length = entry.prefix;
        append_entry(&writer.line, &writer, &entry);
        if (entry.is_line)
            sink_line(sink, buffer_span(&writer.line));
        else
            offer_children(&writer, entry.node, writer.waiting.count);
    }
    ARRAY_FREE(writer.waiting);
    buffer_free(&writer.line);
    buffer_free(&writer.left);
    buffer_free(&writer.right);
    calltree_free(&part);
}

void folded_write(struct sink *sink, const struct analysis *analysis)
{
    write_stacks(sink, analysis, NULL);
}

bool folded_write_view(struct sink *sink, const struct analysis *analysis,
                       const struct presentation *show, struct error *error)
{
    if (!show->zoom) {
        folded_write(sink, analysis);
        return true;
    }
    struct graph graph;
    struct zoom zoom;
    bool found = presentation_graph(&graph, &zoom, analysis, show, error);
    if (found) {
        bool *chosen = allocate(calltree_count(&analysis->tree), sizeof *chosen);
        uint32_t first = 0;
        uint32_t count = 0;
        zoom_members(&graph, zoom, &first, &count);
        for (uint32_t i = 0; i < count; i++)
            graph_mark_stacks(&graph, first + i, chosen);
        write_stacks(sink, analysis, chosen);
        free(chosen);
    }
    graph_free(&graph);
    return found;
}
