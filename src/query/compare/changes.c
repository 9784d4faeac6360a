#include "query/compare/changes.h"

#include <math.h>

#include "query/compare/noise.h"
#include "query/lines/line_costs.h"

/* A change is spread if less than this much of it lies in one place. */
#define BULK (2.0 / 3)

/* Each takes a pass over the samples. */
#define MOST_PLACED 4

/*
 * What is charged to one function is one change, however many callers it has. What is left is
 * summed towards the root until it amounts to a change, which finds those that are spread over
 * many small callees, and cost that moved from one caller to another.
 */
struct finder {
    struct changes *changes;
    const struct analysis *analysis;
    uint32_t *change_of_function; /* an index plus one, or 0 */
    double *charged;              /* by node: the change in what it has been charged so far */
};

static enum verdict verdict_of(struct costs total, double share, const struct analysis *analysis)
{
    if (!analysis->scale.counted)
        return VERDICT_UNKNOWN;
    if (costs_are_one_sided(noise_judged_part(analysis, total)))
        return share > 0 ? VERDICT_NEW : VERDICT_GONE;
    return share > 0 ? VERDICT_GREW : VERDICT_SHRANK;
}

static void add_function_changes(struct finder *finder)
{
    const struct analysis *analysis = finder->analysis;
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        const struct cause *cause = analysis_cause(analysis, function);
        if (!cause->notable)
            continue;
        double share = analysis_change(analysis, cause->costs);
        ARRAY_PUSH(*finder->changes,
                   (struct change){.share = share,
                                   .part = cause->has_subtrees ? CHANGE_OF_TOTAL : CHANGE_OF_SELF,
                                   .verdict = verdict_of(function->total, share, analysis)});
        finder->change_of_function[i] = (uint32_t)finder->changes->count;
    }
}

static void add_place(struct change *change, uint32_t node, double share)
{
    double part = share / change->share;
    change->places += part > 0;
    change->node = part > change->at_node ? node : change->node;
    change->at_node = fmax(change->at_node, part);
}

/* Takes what the node's children left unexplained, and returns what it leaves. */
static struct costs explain(struct finder *finder, uint32_t node, struct costs left)
{
    const struct analysis *analysis = finder->analysis;
    uint32_t payer = analysis->comparison->causes.charged[node];
    uint32_t name = calltree_at(&analysis->tree, payer)->label;
    uint32_t index = finder->change_of_function[analysis->functions.index_of_name[name] - 1];
    struct costs self = noise_judged_part(analysis, calltree_self(&analysis->tree, node));
    if (index)
        finder->charged[payer] += analysis_change(analysis, self);
    else
        costs_add(&left, self);
    if (index && payer == node)
        add_place(&finder->changes->items[index - 1], node, finder->charged[node]);
    double share = analysis_change(analysis, left);
    if (fabs(share) < LEAST_SHARE || (payer != node && selection_has_waits(&analysis->selection)))
        return left;
    const struct function *function =
        functions_find(&analysis->functions, calltree_at(&analysis->tree, node)->label);
    enum verdict verdict = noise_judge(analysis, left, function, MEASURE_TOTAL);
    if (!noise_is_notable(analysis, left, verdict) ||
        noise_is_only_in_the_path(analysis, function, MEASURE_TOTAL))
        return left;
    verdict = verdict_of(calltree_total(&analysis->tree, node), share, analysis);
    ARRAY_PUSH(*finder->changes, (struct change){.node = node,
                                                 .places = 1,
                                                 .share = share,
                                                 .at_node = 1,
                                                 .part = CHANGE_OF_SMALL_CALLEES,
                                                 .verdict = verdict});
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

/* Of two changes of much the same size, the one in the user's code is the one to act on. */
static double importance(const struct change *change)
{
    return fabs(change->share) / (change->in_library ? 2 : 1);
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    int order = COMPARE(importance(b), importance(a));
    return order ? order : COMPARE(b->share, a->share);
}

/* The line that moved the most in the direction of the change. */
static void place_change(struct change *change, const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->tree;
    uint32_t node = change->node;
    while (node != ROOT_STACK && analysis_owner(analysis, tree->frames.items[node]) != OWNER_USER)
        node = calltree_at(tree, node)->parent;
    node = node == ROOT_STACK ? change->node : node;
    change->own_name = calltree_at(tree, node)->label;

    struct line_costs lines = {0};
    line_costs_build_paired(&lines, analysis, change->own_name);
    enum measure measure = node == change->node ? change_measure(change) : MEASURE_TOTAL;
    double most = 0;
    for (size_t i = 0; i < lines.count; i++) {
        double part =
            analysis_change(analysis, line_cost_of(&lines.items[i], measure)) / change->share;
        change->line = part > most ? lines.items[i].line : change->line;
        most = fmax(most, part);
    }
    ARRAY_FREE(lines);
}

void changes_find(struct changes *changes, const struct analysis *analysis)
{
    struct finder finder = {.changes = changes, .analysis = analysis};
    finder.change_of_function = allocate(analysis->functions.list.count, sizeof(uint32_t));
    finder.charged = allocate(calltree_count(&analysis->tree), sizeof *finder.charged);
    changes->count = 0;
    add_function_changes(&finder);
    walk(&finder);
    for (size_t i = 0; i < changes->count; i++) {
        uint32_t frame = analysis->tree.frames.items[changes->items[i].node];
        changes->items[i].in_library = analysis_owner(analysis, frame) == OWNER_SYSTEM;
    }
    ARRAY_SORT(*changes, compare_changes);
    for (size_t i = 0; i < MIN(changes->count, MOST_PLACED); i++) {
        if (analysis->comparison->noise.spread.design.is_paired)
            place_change(&changes->items[i], analysis);
    }
    free(finder.change_of_function);
    free(finder.charged);
}

bool change_is_spread(const struct change *change)
{
    return change->at_node < BULK;
}

double change_shown_share(const struct change *change, const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->tree;
    const struct function *function =
        functions_find(&analysis->functions, calltree_at(tree, change->node)->label);
    if (change->part == CHANGE_OF_SMALL_CALLEES || !function)
        return change->share;
    if (change->part == CHANGE_OF_SELF)
        return analysis_change(analysis, change_is_spread(change)
                                             ? function->self
                                             : calltree_self(tree, change->node));
    return analysis_change(analysis, change_is_spread(change) ? function->total
                                                              : calltree_total(tree, change->node));
}

uint32_t change_in_graph(const struct change *change, struct graph *graph)
{
    const struct calltree *tree = &graph->analysis->tree;
    if (graph->kind.upward)
        return graph_find_function(graph, GRAPH_ROOT, calltree_at(tree, change->node)->label);
    return graph_find_tree_node(graph, GRAPH_ROOT, ROOT_STACK, change->node);
}
