#include "layout/bricks.h"

void bricks_free(struct bricks *bricks)
{
    ARRAY_FREE(bricks->folded_frames);
    ARRAY_FREE(*bricks);
}

static void list_folded(struct bricks *bricks, const struct graph *graph, const struct box *box)
{
    ARRAY_LAST(*bricks).first_folded = (uint32_t)bricks->folded_frames.count;
    for (uint32_t node = box->last; node != box->node;) {
        node = graph_at(graph, node)->parent;
        ARRAY_PUSH(bricks->folded_frames, graph_at(graph, node)->frame);
    }
}

static struct brick brick_of(const struct layout *layout, struct graph *graph, uint32_t id)
{
    const struct box *box = layout_at(layout, id);
    bool part = id == 0 && layout->rules.zoom.count > 0;
    struct costs self = part ? (struct costs){0} : graph_self(graph, box->last);
    const struct graph_node *node = graph_open(graph, box->last);
    struct brick brick = {
        .frame = node->frame,
        .row = box->row,
        .repeats = node->repeats,
        .folded = box->kind == BOX_CHAIN ? box->count - 1 : 0,
        .whole = box->whole[SIDE_MAIN],
        .own = box->own[SIDE_MAIN],
        .total = layout_costs(layout, id),
        .self = self,
    };
    struct costs omitted = brick.total;
    costs_subtract(&omitted, part ? self : node->rest);
    for (uint32_t i = 0; i < box->child_count; i++)
        costs_subtract(&omitted, layout_costs(layout, box->first_child + i));
    brick.omitted = analysis_size(graph->analysis, omitted);
    if (graph->kind.upward)
        brick.own = costs_any(self) ? brick.whole : (struct extent){0, 0};
    return brick;
}

void bricks_of_layout(struct bricks *bricks, const struct layout *layout, struct graph *graph)
{
    ARRAY(uint32_t) waiting = {0};
    ARRAY_PUSH(waiting, 0);
    while (waiting.count) {
        uint32_t id = waiting.items[--waiting.count];
        const struct box *box = layout_at(layout, id);
        ARRAY_PUSH(*bricks, brick_of(layout, graph, id));
        list_folded(bricks, graph, box);
        for (uint32_t i = box->child_count; i-- > 0;)
            ARRAY_PUSH(waiting, box->first_child + i);
    }
    bricks->rows = layout->rows;
    ARRAY_FREE(waiting);
}

/* The flame chart */

struct chart {
    struct bricks *bricks;
    const struct analysis *analysis;
    double least;
    struct costs elapsed;
    ARRAY(size_t) open;    /* the bricks of the last sample, from the root */
    ARRAY(uint32_t) stack; /* the frames of the next */
};

static void open_brick(struct chart *chart, uint32_t frame)
{
    /* Until it is closed, its total holds what had elapsed when it began. */
    struct brick brick = {.frame = frame, .row = (uint32_t)chart->open.count, .repeats = 1};
    brick.total = chart->elapsed;
    ARRAY_PUSH(chart->open, chart->bricks->count);
    ARRAY_PUSH(*chart->bricks, brick);
}

static void close_bricks(struct chart *chart, size_t kept)
{
    struct bricks *bricks = chart->bricks;
    while (chart->open.count > kept) {
        size_t index = chart->open.items[--chart->open.count];
        struct brick *brick = &bricks->items[index];
        struct costs total = chart->elapsed;
        costs_subtract(&total, brick->total);
        brick->whole = (struct extent){analysis_size(chart->analysis, brick->total),
                                       analysis_size(chart->analysis, chart->elapsed)};
        brick->total = total;
        double size = analysis_size(chart->analysis, total);
        if (size >= chart->least || index == 0) {
            bricks->rows = MAX(bricks->rows, brick->row + 1);
        } else {
            bricks->count = index; /* all after it stand on it, and are no wider */
            bricks->items[ARRAY_LAST(chart->open)].omitted += size;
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
        uint32_t frame = chart->stack.items[chart->analysis->reversed ? row - 1 : depth - row];
        if (row < chart->open.count &&
            frames_at(frames, chart->bricks->items[chart->open.items[row]].frame)->name ==
                frames_at(frames, frame)->name)
            continue;
        close_bricks(chart, row);
        open_brick(chart, frame);
    }
    close_bricks(chart, depth + 1);
    size_t leaf = chart->analysis->reversed ? MIN(depth, 1) : depth;
    cost_add(&chart->bricks->items[chart->open.items[leaf]].self.side[SIDE_MAIN], cost);
    cost_add(&chart->elapsed.side[SIDE_MAIN], cost);
}

void bricks_in_order(struct bricks *bricks, const struct analysis *analysis, double least)
{
    struct chart chart = {.bricks = bricks, .analysis = analysis, .least = least};
    open_brick(&chart, ROOT_FRAME);
    for (size_t i = 0; i < analysis->profile->samples.count; i++) {
        const struct sample *sample = &analysis->profile->samples.items[i];
        uint32_t node = analysis_node_of(analysis, sample, SIDE_MAIN);
        if (node != NO_ID && sample->weight)
            add_sample(&chart, node, (struct cost){sample->weight, sample->count});
    }
    close_bricks(&chart, 0);
    ARRAY_FREE(chart.open);
    ARRAY_FREE(chart.stack);
}
