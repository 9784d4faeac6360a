#include "query/compare/changes.h"

#include <math.h>

/*
 * A function whose self cost changed is one change, however many callers it has. What is left is
 * summed towards the root until it amounts to a change, which finds those that are spread over
 * many small callees, and cost that moved from one caller to another.
 */
struct finder {
    struct changes *changes;
    const struct analysis *analysis;
    uint32_t *change_of_function; /* an index plus one, or 0 */
    ARRAY(double) largest;        /* by change: that of its node */
};

static void add_function_changes(struct finder *finder)
{
    const struct analysis *analysis = finder->analysis;
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        enum verdict verdict = noise_judge(analysis, function->self, function, MEASURE_SELF);
        if (!noise_is_notable(analysis, function->self, verdict))
            continue;
        verdict = noise_judge_function(analysis, function, MEASURE_SELF);
        ARRAY_PUSH(
            *finder->changes,
            (struct change){ROOT_STACK, 0, analysis_change(analysis, function->self), verdict});
        ARRAY_PUSH(finder->largest, 0);
        finder->change_of_function[i] = (uint32_t)finder->changes->count;
    }
}

/* Takes what the node's children left unexplained, and returns what it leaves. */
static struct costs explain(struct finder *finder, uint32_t node, struct costs left)
{
    const struct analysis *analysis = finder->analysis;
    const struct function *function =
        functions_find(&analysis->functions, calltree_at(&analysis->tree, node)->label);
    uint32_t index = finder->change_of_function[function - analysis->functions.list.items];
    struct costs self = calltree_self(&analysis->tree, node);
    if (index && finder->largest.items) {
        struct change *change = &finder->changes->items[index - 1];
        double part = analysis_change(analysis, self) / change->share;
        change->places += part > 0;
        change->node = part > finder->largest.items[index - 1] ? node : change->node;
        finder->largest.items[index - 1] = fmax(finder->largest.items[index - 1], part);
    } else {
        costs_add(&left, self);
    }
    enum verdict verdict = noise_judge(analysis, left, function, MEASURE_TOTAL);
    if (!noise_is_notable(analysis, left, verdict))
        return left;
    struct costs total = calltree_total(&analysis->tree, node);
    if (verdict == VERDICT_NEW && total.side[SIDE_BASE].weight)
        verdict = VERDICT_GREW;
    else if (verdict == VERDICT_GONE && total.side[SIDE_MAIN].weight)
        verdict = VERDICT_SHRANK;
    ARRAY_PUSH(*finder->changes,
               (struct change){node, 1, analysis_change(analysis, left), verdict});
    return (struct costs){0};
}

static void walk(struct finder *finder)
{
    const struct calltree *tree = &finder->analysis->tree;
    ARRAY(struct costs) left = {0}; /* for each node on the path, by its children so far */
    ARRAY_PUSH(left, (struct costs){0});
    uint32_t node = calltree_at(tree, ROOT_STACK)->first_child;
    while (node != ROOT_STACK) {
        ARRAY_PUSH(left, (struct costs){0});
        uint32_t next = calltree_at(tree, node)->first_child;
        while (next == ROOT_STACK && node != ROOT_STACK) {
            struct costs rest = explain(finder, node, left.items[--left.count]);
            costs_add(&ARRAY_LAST(left), rest);
            next = calltree_at(tree, node)->next_sibling;
            node = calltree_at(tree, node)->parent;
        }
        node = next;
    }
    ARRAY_FREE(left);
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    int order = COMPARE(fabs(b->share), fabs(a->share));
    return order ? order : COMPARE(b->share, a->share);
}

void changes_find(struct changes *changes, const struct analysis *analysis)
{
    struct finder finder = {.changes = changes, .analysis = analysis};
    finder.change_of_function = allocate(analysis->functions.list.count, sizeof(uint32_t));
    changes->count = 0;
    add_function_changes(&finder);
    walk(&finder);
    ARRAY_SORT(*changes, compare_changes);
    free(finder.change_of_function);
    ARRAY_FREE(finder.largest);
}

uint32_t change_in_graph(const struct change *change, struct graph *graph)
{
    const struct calltree *tree = &graph->analysis->tree;
    if (graph->kind.upward)
        return graph_find_function(graph, GRAPH_ROOT, calltree_at(tree, change->node)->label);
    return graph_find_tree_node(graph, GRAPH_ROOT, ROOT_STACK, change->node);
}
