#include "layout/boxes.h"

#include <math.h>

void zoom_members(const struct graph *graph, struct zoom zoom, uint32_t *first, uint32_t *count)
{
    *first = zoom.count ? graph_at(graph, zoom.node)->first_child + zoom.first : zoom.node;
    *count = MAX(zoom.count, 1);
}

bool zoom_contains(const struct graph *graph, struct zoom zoom, uint32_t node)
{
    uint32_t first = 0;
    uint32_t count = 0;
    zoom_members(graph, zoom, &first, &count);
    if (node == zoom.node)
        return true;
    while (graph_at(graph, node)->depth > graph_at(graph, first)->depth)
        node = graph_at(graph, node)->parent;
    return node >= first && node - first < count;
}

void layout_free(struct layout *layout)
{
    ARRAY_FREE(layout->boxes);
}

struct cells layout_cells(const struct layout *layout, struct extent extent)
{
    double width = layout->rules.width;
    return (struct cells){(int)lround(share_of(extent.start, layout->span) * width),
                          (int)lround(share_of(extent.end, layout->span) * width)};
}

int layout_box_width(const struct layout *layout, uint32_t box)
{
    int widest = 0;
    for (enum side pane = SIDE_MAIN; pane < SIDES; pane++) {
        struct cells cells = layout_cells(layout, layout_at(layout, box)->whole[pane]);
        widest = MAX(widest, cells.right - cells.left);
    }
    return widest;
}

static uint32_t child_holding(const struct layout *layout, uint32_t parent, uint32_t node)
{
    const struct box *box = layout_at(layout, parent);
    for (uint32_t id = box->first_child; id < box->first_child + box->child_count; id++) {
        const struct box *child = layout_at(layout, id);
        uint32_t count = child->kind == BOX_BLOCK ? child->count : 1;
        if (node >= child->node && node - child->node < count)
            return id;
    }
    return NO_ID;
}

uint32_t layout_find(const struct layout *layout, const struct graph *graph, uint32_t node,
                     bool *exact)
{
    ARRAY(uint32_t) way = {0}; /* from `node` back to the zoom */
    uint32_t base = layout->rules.zoom.node;
    for (; graph_at(graph, node)->depth > graph_at(graph, base)->depth;
         node = graph_at(graph, node)->parent)
        ARRAY_PUSH(way, node);

    uint32_t found = 0;
    uint32_t at = base;
    *exact = node == base;
    while (*exact && way.count) {
        uint32_t next = way.items[--way.count];
        const struct box *box = layout_at(layout, found);
        uint32_t holder = NO_ID;
        if (box->kind == BOX_CHAIN && at != box->last)
            holder = next == graph_at(graph, at)->first_child ? found : NO_ID;
        else
            holder = child_holding(layout, found, next);
        *exact = holder != NO_ID;
        found = *exact ? holder : found;
        at = next;
    }
    ARRAY_FREE(way);
    return found;
}

uint32_t layout_hit(const struct layout *layout, enum side pane, uint32_t row, int column)
{
    for (uint32_t id = 0; id < layout->boxes.count && layout_at(layout, id)->row <= row; id++) {
        struct cells cells = layout_cells(layout, layout_at(layout, id)->whole[pane]);
        if (layout_at(layout, id)->row == row && cells.left <= column && column < cells.right)
            return id;
    }
    return NO_ID;
}
