#include "query/hotspots.h"

#include "base/heap.h"

/*
 * A best-first search: no self cost beyond a node can exceed its total, so nodes are opened only
 * until one's self cost is the largest thing waiting.
 */
enum {
    WHOLE_NODE,
    SELF_ONLY,
};

static void offer(struct heap *waiting, const struct graph *graph, uint32_t first, uint32_t count)
{
    for (uint32_t node = first; node < first + count; node++)
        heap_push(waiting, (struct heap_item){graph_at(graph, node)->size, node, WHOLE_NODE});
}

uint32_t hotspot_find(struct graph *graph, uint32_t first, uint32_t count, size_t rank)
{
    struct heap waiting = {0};
    offer(&waiting, graph, first, count);
    uint32_t found = NO_ID;
    for (struct heap_item item; found == NO_ID && heap_pop(&waiting, &item);) {
        if (item.tag == SELF_ONLY) {
            found = rank-- == 0 ? item.id : NO_ID;
            continue;
        }
        double self = analysis_size(graph->analysis, graph_self(graph, item.id));
        if (self > 0)
            heap_push(&waiting, (struct heap_item){self, item.id, SELF_ONLY});
        const struct graph_node *node = graph_at(graph, item.id);
        if (!graph->kind.upward || node->name == ROOT_NAME)
            offer(&waiting, graph, node->first_child, node->child_count);
    }
    ARRAY_FREE(waiting);
    return found;
}
