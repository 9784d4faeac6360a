#include "layout/build.h"

#include <math.h>

#include "layout/unfold.h"

/* A chain loses less than this many cells along its way, which is too little to draw. */
#define CHAIN_LEAK 1.0

/* Recursion that is this deep keeps a row of its own, from the width where it can be read. */
#define RECURSION_DEPTH 5
#define RECURSION_WIDTH 6

/* An opened block is cut into blocks of at most this share, so that opening always gets further. */
#define BLOCK_SHARE 0.125

struct builder {
    struct layout *layout;
    struct graph *graph;
    double cell;        /* the size of one unit of width */
    double edge[SIDES]; /* where the next box starts */
    const bool *cuts;   /* by node, as far as `cut_count`: no chain runs on into it */
    size_t cut_count;
    ARRAY(uint32_t) order; /* of the children being placed */
};

static double measure(const struct builder *builder, struct costs costs, enum side pane)
{
    const struct analysis *analysis = builder->graph->analysis;
    if (builder->layout->rules.split)
        return analysis_amount(analysis, costs, pane);
    return pane == SIDE_MAIN ? analysis_size(analysis, costs) : 0;
}

static struct costs sum_nodes(const struct graph *graph, uint32_t first, uint32_t count)
{
    struct costs sum = {0};
    for (uint32_t i = 0; i < count; i++)
        costs_add(&sum, graph_at(graph, first + i)->total);
    return sum;
}

static struct costs zoom_costs(const struct graph *graph, struct zoom zoom)
{
    uint32_t first = 0;
    uint32_t count = 0;
    zoom_members(graph, zoom, &first, &count);
    return sum_nodes(graph, first, count);
}

/* Takes the room for `costs` at the edge, within the box `parent`. */
static void advance(struct builder *builder, uint32_t parent, struct costs costs,
                    struct extent extents[SIDES])
{
    for (enum side pane = SIDE_MAIN; pane < SIDES; pane++) {
        double limit = layout_at(builder->layout, parent)->whole[pane].end;
        extents[pane].start = builder->edge[pane];
        builder->edge[pane] = fmin(builder->edge[pane] + measure(builder, costs, pane), limit);
        extents[pane].end = builder->edge[pane];
    }
}

static bool only_passes_on(struct builder *builder, uint32_t node)
{
    struct graph *graph = builder->graph;
    double self = fmax(analysis_size(graph->analysis, graph_self(graph, node)),
                       blame_size_of(builder->layout->rules.blame, graph, node));
    const struct graph_node *at = graph_at(graph, node);
    return self < CHAIN_LEAK * builder->cell && self < at->size / 2 &&
           frames_at(analysis_frames(graph->analysis), at->frame)->kind != KIND_PROCESS &&
           (at->repeats < RECURSION_DEPTH || at->size < RECURSION_WIDTH * builder->cell);
}

static enum blame_role role_of(const struct builder *builder, uint32_t node)
{
    return blame_role_of(builder->layout->rules.blame, builder->graph, node);
}

/* Plumbing shares the row of the function that it leads to. In Rust, more of it follows main(). */
static bool may_run_on(const struct builder *builder, const struct box *box, uint32_t next)
{
    const struct graph *graph = builder->graph;
    bool is_main =
        frames_has(analysis_frames(graph->analysis), graph_at(graph, box->last)->frame, FRAME_MAIN);
    if (role_of(builder, box->last) == BLAME_PLUMBING ||
        (is_main && box->count > 1 && role_of(builder, next) == BLAME_PLUMBING))
        return true;
    if (builder->layout->rules.blame && role_of(builder, box->last) != role_of(builder, next) &&
        role_of(builder, next) == BLAME_LIBRARY)
        return false;
    return builder->layout->rules.fold_chains &&
           !(next < builder->cut_count && builder->cuts[next]);
}

static void extend_chain(struct builder *builder, struct box *box)
{
    struct graph *graph = builder->graph;
    double least = graph_at(graph, box->node)->size - CHAIN_LEAK * builder->cell;
    if (!only_passes_on(builder, box->node))
        return;
    while (graph_at(graph, box->last)->child_count > 0) {
        uint32_t next = graph_at(graph, box->last)->first_child;
        if (graph_at(graph, next)->size <= least || !may_run_on(builder, box, next) ||
            !only_passes_on(builder, next))
            return;
        /* The user's own function that is nearest to the cost, or the call that enters a library,
         * or else the last. */
        bool is_named =
            graph_is_own(graph, box->named) || role_of(builder, box->named) == BLAME_LIBRARY;
        if (!is_named || (!graph->kind.upward && graph_is_own(graph, next)))
            box->named = next;
        box->kind = BOX_CHAIN;
        box->last = next;
        box->count++;
    }
}

/* `box` has its kind, node, count and total. */
static void add_box(struct builder *builder, uint32_t parent, struct box box)
{
    struct layout *layout = builder->layout;
    box.last = box.named = box.node;
    box.parent = parent;
    box.row = layout_at(layout, parent)->row + 1;
    advance(builder, parent, box.total, box.whole);
    if (box.kind == BOX_FRAME &&
        (layout->rules.fold_chains || role_of(builder, box.node) == BLAME_PLUMBING))
        extend_chain(builder, &box);
    if (role_of(builder, box.node) == BLAME_LIBRARY &&
        role_of(builder, layout_at(layout, 0)->node) != BLAME_LIBRARY)
        box.library_row = layout_at(layout, parent)->library_row + 1;
    ARRAY_PUSH(layout->boxes, box);
    layout->boxes.items[parent].child_count++;
    layout->rows = box.row + 1;
}

/* The order of the lines of a sorted folded file, where a name is followed by ';' or ' '. */
static int compare_names(const void *left, const void *right, void *context)
{
    struct graph *graph = context;
    uint32_t nodes[2] = {*(const uint32_t *)left, *(const uint32_t *)right};
    struct span names[2] = {graph_name(graph, nodes[0]), graph_name(graph, nodes[1])};
    size_t shared = MIN(names[0].length, names[1].length);
    int order = span_compare(span_head(names[0], shared), span_head(names[1], shared));
    uint8_t next[2] = {0};
    for (size_t i = 0; i < 2 && order == 0; i++) {
        if (names[i].length > shared)
            next[i] = (uint8_t)names[i].data[shared];
        else
            next[i] = costs_any(graph_open(graph, nodes[i])->rest) ? 0 : ';';
    }
    return order ? order : COMPARE(next[0], next[1]);
}

static bool is_narrow(const struct builder *builder, uint32_t node)
{
    return graph_at(builder->graph, node)->size < builder->layout->rules.narrow * builder->cell;
}

static void add_frames(struct builder *builder, uint32_t parent, uint32_t first, uint32_t end)
{
    builder->order.count = 0;
    for (uint32_t node = first; node < end; node++)
        ARRAY_PUSH(builder->order, node);
    if (builder->layout->rules.order == ORDER_NAME && builder->order.count > 1)
        qsort_r(builder->order.items, builder->order.count, sizeof(uint32_t), compare_names,
                builder->graph);
    for (size_t i = 0; i < builder->order.count; i++) {
        uint32_t node = builder->order.items[i];
        struct extent gap[SIDES];
        struct costs total = graph_at(builder->graph, node)->total;
        if (is_narrow(builder, node))
            advance(builder, parent, total, gap);
        else
            add_box(builder, parent,
                    (struct box){.kind = BOX_FRAME, .node = node, .count = 1, .total = total});
    }
}

static void add_block(struct builder *builder, uint32_t parent, uint32_t first, uint32_t count,
                      struct costs total)
{
    add_box(builder, parent,
            (struct box){.kind = BOX_BLOCK, .node = first, .count = count, .total = total});
}

static void cut_into_blocks(struct builder *builder, uint32_t parent, uint32_t first, uint32_t end)
{
    double most = builder->layout->span * BLOCK_SHARE;
    while (first < end) {
        uint32_t count = 0;
        for (double size = 0; first + count < end && (count == 0 || size < most); count++)
            size += graph_at(builder->graph, first + count)->size;
        add_block(builder, parent, first, count, sum_nodes(builder->graph, first, count));
        first += count;
    }
}

/* What the children from `first` on cost, without a look at each: there may be thousands. */
static struct costs sum_last_children(const struct graph *graph, const struct graph_node *node,
                                      uint32_t first)
{
    struct costs sum = node->total;
    costs_subtract(&sum, node->rest);
    costs_subtract(&sum, sum_nodes(graph, node->first_child, first - node->first_child));
    return sum;
}

static void add_children(struct builder *builder, uint32_t parent)
{
    struct layout *layout = builder->layout;
    struct box *box = &layout->boxes.items[parent];
    struct graph_node node = *graph_open(builder->graph, box->last);
    uint32_t first = node.first_child;
    uint32_t count = node.child_count;
    bool opened_block = parent == 0 && layout->rules.zoom.count > 0;
    if (opened_block) {
        zoom_members(builder->graph, layout->rules.zoom, &first, &count);
        node.rest = (struct costs){0};
    }
    box->first_child = (uint32_t)layout->boxes.count;
    for (enum side pane = SIDE_MAIN; pane < SIDES; pane++)
        builder->edge[pane] = box->whole[pane].start;

    uint32_t end = first + count;
    uint32_t narrow = layout->rules.omit_narrow ? end : first;
    while (narrow < end && !is_narrow(builder, narrow))
        narrow++;
    if (layout->rules.order == ORDER_NAME)
        advance(builder, parent, node.rest, box->own);
    add_frames(builder, parent, first, narrow);
    if (opened_block)
        cut_into_blocks(builder, parent, narrow, end);
    else if (narrow < end)
        add_block(builder, parent, narrow, end - narrow,
                  sum_last_children(builder->graph, &node, narrow));
    if (layout->rules.order == ORDER_WEIGHT)
        advance(builder, parent, node.rest, layout->boxes.items[parent].own);
}

static bool ends_tower(struct builder *builder, const struct box *box)
{
    const struct layout_rules *rules = &builder->layout->rules;
    if (box->library_row == 0 || box->library_row < rules->library_rows)
        return false;
    const struct graph_node *node = graph_open(builder->graph, box->last);
    if (node->child_count == 0)
        return false;
    uint32_t frame = graph_at(builder->graph, node->first_child)->frame;
    return rules->fold_chains ||
           frames_at(analysis_frames(builder->graph->analysis), frame)->kind == KIND_INLINED;
}

static void add_boxes(struct builder *builder)
{
    struct layout *layout = builder->layout;
    layout->boxes.count = 1;
    layout->boxes.items[0].child_count = 0;
    layout->rows = 1;
    for (uint32_t id = 0; id < layout->boxes.count; id++) {
        const struct box *box = layout_at(layout, id);
        if (box->row + 1 == layout->rules.max_rows)
            break;
        if (box->kind != BOX_BLOCK && ends_tower(builder, box))
            layout->boxes.items[id].is_closed = true;
        else if (box->kind != BOX_BLOCK)
            add_children(builder, id);
    }
}

void layout_build(struct layout *layout, struct graph *graph, struct layout_rules rules)
{
    struct builder builder = {.layout = layout, .graph = graph};
    layout->rules = rules;
    layout->boxes.count = 0;

    struct box base = {.node = rules.zoom.node, .count = 1, .parent = NO_ID};
    base.last = base.named = base.node;
    base.total = zoom_costs(graph, rules.zoom);
    for (enum side pane = SIDE_MAIN; pane < SIDES; pane++)
        base.whole[pane].end = measure(&builder, base.total, pane);
    layout->span = fmax(base.whole[SIDE_MAIN].end, base.whole[SIDE_BASE].end);
    builder.cell = layout->span / rules.width;
    ARRAY_PUSH(layout->boxes, base);

    add_boxes(&builder);
    if (rules.fold_chains && rules.room) {
        bool *cuts = unfold_find_cuts(layout, graph);
        builder.cuts = cuts;
        builder.cut_count = graph->nodes.count;
        add_boxes(&builder);
        free(cuts);
    }
    ARRAY_FREE(builder.order);
}
