#include "query/graphs/blame.h"

#include "base/id_map.h"

/* The share of a function from which it is worth reading debug information to judge it. */
#define WORTH_A_LOOK 0.002

/* A name alone takes numpy's functions, or Rust's generic ones, for the user's. */
static void judge_by_source(const struct analysis *analysis)
{
    const struct stacks *stacks = &analysis->profile->stacks;
    for (uint32_t id = ROOT_STACK + 1; stacks->locations.count && id < analysis->shape.stack_count;
         id++) {
        uint32_t name = frames_at(&analysis->frames, stacks_at(stacks, id)->label)->name;
        const struct function *function = functions_find(&analysis->functions, name);
        if (function && analysis_share(analysis, function->total) >= WORTH_A_LOOK)
            ownership_of_stack(&analysis->caches->ownership, id);
    }
}

static bool has_libraries(const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        if (analysis_owner(analysis, analysis->functions.list.items[i].frame) == OWNER_SYSTEM)
            return true;
    }
    return false;
}

static enum owner owner_of(const struct analysis *analysis, uint32_t node)
{
    return analysis_owner(analysis, analysis->tree.frames.items[node]);
}

/* False if no library's frame has the user's before or after it. */
static bool find_roles(uint8_t *role, const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->tree;
    bool *leads_to_own = allocate(calltree_count(tree), sizeof *leads_to_own);
    bool any = false;
    for (uint32_t node = calltree_count(tree) - 1; node > ROOT_STACK; node--) {
        enum owner owner = owner_of(analysis, node);
        role[node] = owner == OWNER_SYSTEM && leads_to_own[node] ? BLAME_PLUMBING : BLAME_BEARS;
        leads_to_own[calltree_at(tree, node)->parent] |= leads_to_own[node] || owner == OWNER_USER;
    }
    bool *follows_own = memset(leads_to_own, 0, calltree_count(tree) * sizeof *leads_to_own);
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(tree); node++) {
        enum owner owner = owner_of(analysis, node);
        follows_own[node] = follows_own[calltree_at(tree, node)->parent] || owner == OWNER_USER;
        if (owner == OWNER_SYSTEM && follows_own[node] && role[node] == BLAME_BEARS)
            role[node] = BLAME_LIBRARY;
        any |= role[node] != BLAME_BEARS;
    }
    free(leads_to_own);
    return any;
}

static void weigh_selves(uint64_t *weight, const struct calltree *tree)
{
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(tree); node++) {
        uint64_t total = calltree_total(tree, node).side[SIDE_MAIN].weight;
        weight[node] += total;
        weight[calltree_at(tree, node)->parent] -= total;
    }
    weight[ROOT_STACK] = 0;
}

/* What the methods of one class have in common, a nameless function's module, or else a plain name.
 */
static struct span library_of(struct span name)
{
    if (span_contains(name, "+0x") && span_drop_prefix(&name, "["))
        return span_head(name, MIN(span_find(name, "+0x"), span_find_byte(name, '.')));
    span_drop_prefix(&name, "<");
    span_drop_prefix(&name, "__GI_");
    size_t end = MIN(span_find_byte(name, '<'), span_find(name, " ("));
    return span_head(name, MIN(end, MIN(span_find(name, "@@"), span_find(name, " as "))));
}

/* The calls from each function into each library. */
struct library_calls {
    struct strings libraries;
    struct id_map index;
    ARRAY(double) sizes;
};

static void add_call(struct library_calls *calls, struct blamed *caller, uint32_t caller_name,
                     struct span library, double size)
{
    uint32_t id = strings_intern(&calls->libraries, library);
    uint32_t index = id_map_get(&calls->index, caller_name, id);
    if (index >= calls->sizes.count) {
        index = (uint32_t)calls->sizes.count;
        id_map_set(&calls->index, caller_name, id, index);
        ARRAY_PUSH(calls->sizes, 0);
    }
    calls->sizes.items[index] += size;
    caller->library = calls->sizes.items[index] > caller->size / 2 ? library : caller->library;
}

static bool is_charged_to(const struct blame *blame, const struct analysis *analysis, uint32_t node,
                          uint32_t parent)
{
    return blame->role[node] != BLAME_BEARS &&
           (blame->role[parent] != BLAME_BEARS || owner_of(analysis, parent) == OWNER_USER);
}

/* Each library's node has the weight of those beyond it, and then gives it up. */
static void name_libraries(struct blame *blame, const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->tree;
    struct library_calls calls = {0};
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(tree); node++) {
        uint32_t parent = calltree_at(tree, node)->parent;
        uint32_t caller = calltree_at(tree, parent)->label;
        double size = (double)blame->weight[node] * analysis->scale.of_side[SIDE_MAIN];
        if (!is_charged_to(blame, analysis, node, parent))
            continue;
        blame->weight[node] = 0;
        if (blame->role[parent] != BLAME_BEARS || size == 0)
            continue;
        blame->moved += size;
        add_call(&calls, &blame->of_name[caller], caller,
                 library_of(frames_text(&analysis->frames, calltree_at(tree, node)->label)), size);
    }
    strings_free(&calls.libraries);
    id_map_free(&calls.index);
    ARRAY_FREE(calls.sizes);
}

void blame_build(struct blame *blame, const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->tree;
    *blame = (struct blame){0};
    if (analysis->comparison)
        return;
    judge_by_source(analysis);
    if (!has_libraries(analysis))
        return;
    blame->role = allocate(calltree_count(tree), sizeof *blame->role);
    if (!find_roles(blame->role, analysis)) {
        blame_free(blame);
        return;
    }
    blame->weight = allocate(calltree_count(tree), sizeof *blame->weight);
    blame->of_name = allocate(analysis->functions.name_count, sizeof *blame->of_name);
    weigh_selves(blame->weight, tree);
    for (uint32_t node = calltree_count(tree) - 1; node > ROOT_STACK; node--) {
        uint32_t parent = calltree_at(tree, node)->parent;
        if (is_charged_to(blame, analysis, node, parent))
            blame->weight[parent] += blame->weight[node];
        else
            blame->of_name[calltree_at(tree, node)->label].size +=
                (double)blame->weight[node] * analysis->scale.of_side[SIDE_MAIN];
    }
    name_libraries(blame, analysis);
}

void blame_free(struct blame *blame)
{
    free(blame->role);
    free(blame->weight);
    free(blame->of_name);
    *blame = (struct blame){0};
}

enum blame_role blame_role_of(const struct blame *blame, const struct graph *graph, uint32_t node)
{
    const struct graph_node *at = graph_at(graph, node);
    enum blame_role role = BLAME_BEARS;
    for (uint32_t i = 0; blame && i < at->member_count && role != BLAME_PLUMBING; i++)
        role = blame->role[graph->members.items[at->first_member + i].at];
    return role;
}

double blame_size_of(const struct blame *blame, struct graph *graph, uint32_t node)
{
    double self = analysis_size(graph->analysis, graph_self(graph, node));
    const struct graph_node *at = graph_at(graph, node);
    uint64_t weight = 0;
    if (!blame)
        return self;
    for (uint32_t i = 0; i < at->member_count; i++)
        weight += blame->weight[graph->members.items[at->first_member + i].at];
    double size = (double)weight * graph->analysis->scale.of_side[SIDE_MAIN];
    if (blame_role_of(blame, graph, node) != BLAME_BEARS)
        return size;
    /* Where recursion is folded, the cost may lie with the inner calls, which are no members. */
    return at->repeats > 1 ? at->size : MAX(size, self);
}
