#include "layout/flat_boxes.h"
#include "query/graphs/states.h"

void flat_boxes_free(struct flat_boxes *boxes)
{
    ARRAY_FREE(boxes->folded_frames);
    ARRAY_FREE(*boxes);
}

static void list_folded(struct flat_boxes *boxes, const struct graph *graph, const struct box *box)
{
    ARRAY_LAST(*boxes).first_folded = (uint32_t)boxes->folded_frames.count;
    for (uint32_t node = box->last; node != box->node;) {
        node = graph_at(graph, node)->parent;
        ARRAY_PUSH(boxes->folded_frames, graph_at(graph, node)->frame);
    }
}

static struct flat_box flatten(const struct layout *layout, struct graph *graph, uint32_t id)
{
    const struct box *box = layout_at(layout, id);
    bool part = id == 0 && layout->rules.zoom.count > 0;
    struct costs self = part ? (struct costs){0} : graph_self(graph, box->last);
    const struct graph_node *node = graph_open(graph, box->last);
    struct flat_box flat = {
        .frame = node->frame,
        .row = box->row,
        .repeats = node->repeats,
        .folded = box->kind == BOX_CHAIN ? box->count - 1 : 0,
        .whole = box->whole[SIDE_MAIN],
        .own = box->own[SIDE_MAIN],
        .total = layout_costs(layout, id),
        .self = self,
    };
    for (enum measure measure = 0; measure < MEASURES; measure++)
        flat.state[measure] = states_chief(states_of_node(graph, box->last, measure));
    struct costs omitted = flat.total;
    costs_subtract(&omitted, part ? self : node->rest);
    for (uint32_t i = 0; i < box->child_count; i++)
        costs_subtract(&omitted, layout_costs(layout, box->first_child + i));
    flat.omitted = analysis_size(graph->analysis, omitted);
    if (graph->kind.upward)
        flat.own = costs_any(self) ? flat.whole : (struct extent){0, 0};
    return flat;
}

void flat_boxes_of_layout(struct flat_boxes *boxes, const struct layout *layout,
                          struct graph *graph)
{
    ARRAY(uint32_t) waiting = {0};
    ARRAY_PUSH(waiting, 0);
    while (waiting.count) {
        uint32_t id = waiting.items[--waiting.count];
        const struct box *box = layout_at(layout, id);
        ARRAY_PUSH(*boxes, flatten(layout, graph, id));
        list_folded(boxes, graph, box);
        for (uint32_t i = box->child_count; i-- > 0;)
            ARRAY_PUSH(waiting, box->first_child + i);
    }
    boxes->rows = layout->rows;
    ARRAY_FREE(waiting);
}

/* The flame chart */

struct chart {
    struct flat_boxes *boxes;
    const struct analysis *analysis;
    double least;
    struct costs elapsed;
    ARRAY(size_t) open;    /* the boxes of the last sample, from the root */
    ARRAY(uint32_t) stack; /* the frames of the next */
};

static void open_box(struct chart *chart, uint32_t frame)
{
    /* Until it is closed, its total holds what had elapsed when it began. */
    struct flat_box box = {.frame = frame, .row = (uint32_t)chart->open.count, .repeats = 1};
    box.total = chart->elapsed;
    ARRAY_PUSH(chart->open, chart->boxes->count);
    ARRAY_PUSH(*chart->boxes, box);
}

static void close_boxes(struct chart *chart, size_t kept)
{
    struct flat_boxes *boxes = chart->boxes;
    while (chart->open.count > kept) {
        size_t index = chart->open.items[--chart->open.count];
        struct flat_box *box = &boxes->items[index];
        struct costs total = chart->elapsed;
        costs_subtract(&total, box->total);
        box->whole = (struct extent){analysis_size(chart->analysis, box->total),
                                     analysis_size(chart->analysis, chart->elapsed)};
        box->total = total;
        double size = analysis_size(chart->analysis, total);
        if (size >= chart->least || index == 0) {
            boxes->rows = MAX(boxes->rows, box->row + 1);
        } else {
            boxes->count = index; /* all after it stand on it, and are no wider */
            boxes->items[ARRAY_LAST(chart->open)].omitted += size;
        }
    }
}

static void add_sample(struct chart *chart, uint32_t node, struct cost cost)
{
    const struct calltree *tree = &chart->analysis->tree;
    const struct frames *frames = analysis_frames(chart->analysis);
    chart->stack.count = 0;
    for (; node != ROOT_STACK; node = calltree_at(tree, node)->parent)
        ARRAY_PUSH(chart->stack, tree->frames.items[node]);

    size_t depth = chart->stack.count;
    for (size_t row = 1; row <= depth; row++) {
        uint32_t frame =
            chart->stack.items[chart->analysis->shape.reversed ? row - 1 : depth - row];
        if (row < chart->open.count &&
            frames_at(frames, chart->boxes->items[chart->open.items[row]].frame)->name ==
                frames_at(frames, frame)->name)
            continue;
        close_boxes(chart, row);
        open_box(chart, frame);
    }
    close_boxes(chart, depth + 1);
    size_t leaf = chart->analysis->shape.reversed ? MIN(depth, 1) : depth;
    cost_add(&chart->boxes->items[chart->open.items[leaf]].self.side[SIDE_MAIN], cost);
    cost_add(&chart->elapsed.side[SIDE_MAIN], cost);
}

void flat_boxes_in_order(struct flat_boxes *boxes, const struct analysis *analysis, double least)
{
    struct chart chart = {.boxes = boxes, .analysis = analysis, .least = least};
    open_box(&chart, ROOT_FRAME);
    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        if (at.side == SIDE_MAIN && at.weight)
            add_sample(&chart, at.node,
                       (struct cost){.weight = at.weight, .samples = at.sample->count});
    }
    close_boxes(&chart, 0);
    ARRAY_FREE(chart.open);
    ARRAY_FREE(chart.stack);
}
