#include "query/graphs/hotspots.h"

#include "base/heap.h"

#define QUICK_NODES 10000U

/* Adds the self costs at and beyond a node to `sizes`, by name. */
static void add_sizes(double *sizes, struct graph *graph, const struct blame *blame, uint32_t node)
{
    const struct analysis *analysis = graph->analysis;
    const struct calltree *tree = &analysis->tree;
    if (graph_at(graph, node)->name == ROOT_NAME) {
        for (size_t i = 0; i < analysis->functions.list.count; i++) {
            const struct function *function = &analysis->functions.list.items[i];
            sizes[function->name] = blame ? blame->of_name[function->name].size
                                          : analysis_size(analysis, function->self);
        }
    } else if (graph->kind.upward) {
        sizes[graph_at(graph, node)->name] += analysis_size(analysis, graph_self(graph, node));
    } else {
        const struct graph_node *top = graph_at(graph, node);
        for (uint32_t i = 0; i < top->member_count; i++) {
            uint32_t start = graph->members.items[top->first_member + i].at;
            for (uint32_t at = start; at != ROOT_STACK;
                 at = stacks_next(&tree->nodes, at, start, true))
                sizes[calltree_at(tree, at)->label] +=
                    blame ? (double)blame->weight[at] * analysis->scale.of_side[SIDE_MAIN]
                          : analysis_size(analysis, calltree_self(tree, at));
        }
    }
}

bool hotspots_are_quick(const struct graph *graph, uint32_t first, uint32_t count)
{
    const struct stacks *nodes = &graph->analysis->tree.nodes;
    uint32_t seen = 0;
    for (uint32_t node = first; node < first + count; node++) {
        const struct graph_node *top = graph_at(graph, node);
        for (uint32_t i = 0; i < top->member_count && seen < QUICK_NODES; i++) {
            uint32_t start = graph->members.items[top->first_member + i].at;
            for (uint32_t at = start; at != ROOT_STACK && seen < QUICK_NODES; seen++)
                at = stacks_next(nodes, at, start, true);
        }
    }
    return seen < QUICK_NODES;
}

void hotspots_find(struct hotspots *hotspots, struct graph *graph, const struct blame *blame,
                   uint32_t first, uint32_t count, size_t most)
{
    uint32_t names = graph->analysis->functions.name_count;
    double *sizes = allocate(names, sizeof *sizes);
    for (uint32_t node = first; node < first + count; node++)
        add_sizes(sizes, graph, blame, node);
    struct heap waiting = {0};
    for (uint32_t name = 0; name < names; name++) {
        if (sizes[name] > 0)
            heap_push(&waiting, (struct heap_item){sizes[name], name, 0});
    }
    hotspots->count = 0;
    for (struct heap_item item; hotspots->count < most && heap_pop(&waiting, &item);)
        ARRAY_PUSH(*hotspots, (struct hotspot){item.id, item.key});
    ARRAY_FREE(waiting);
    free(sizes);
}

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

uint32_t hotspot_node(struct graph *graph, const struct blame *blame, uint32_t first,
                      uint32_t count, uint32_t name)
{
    struct heap waiting = {0};
    offer(&waiting, graph, first, count);
    uint32_t found = NO_ID;
    for (struct heap_item item; found == NO_ID && heap_pop(&waiting, &item);) {
        if (item.tag == SELF_ONLY) {
            found = item.id;
            continue;
        }
        double self = blame_size_of(blame, graph, item.id);
        if (self > 0 && graph_at(graph, item.id)->name == name)
            heap_push(&waiting, (struct heap_item){self, item.id, SELF_ONLY});
        const struct graph_node *node = graph_at(graph, item.id);
        if (!graph->kind.upward || node->name == ROOT_NAME)
            offer(&waiting, graph, node->first_child, node->child_count);
    }
    ARRAY_FREE(waiting);
    return found;
}
