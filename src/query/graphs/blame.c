#include "query/graphs/blame.h"

#include "base/id_map.h"

/* The share of a function from which it is worth reading debug information to judge it. */
#define WORTH_A_LOOK 0.002

/* A name alone takes numpy's functions, or Rust's generic ones, for the user's. */
static void judge_by_source(const struct analysis *analysis)
{
    const struct stacks *stacks = &analysis->profile->stacks;
    if (stacks->locations.count == 0)
        return;
    bool *is_wanted = allocate(analysis->shape.frame_count, sizeof *is_wanted);
    for (uint32_t id = ROOT_FRAME + 1; id < analysis->shape.frame_count; id++) {
        const struct function *function =
            functions_find(&analysis->functions, frames_at(&analysis->frames, id)->name);
        is_wanted[id] = function && analysis_share(analysis, function->total) >= WORTH_A_LOOK;
    }
    for (uint32_t id = ROOT_STACK + 1; id < analysis->shape.stack_count; id++) {
        uint32_t frame = stacks_at(stacks, id)->label;
        if (!is_wanted[frame])
            continue;
        ownership_of_stack(&analysis->caches->ownership, id);
        is_wanted[frame] = stacks_location(stacks, id) == NO_LOCATION;
    }
    free(is_wanted);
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

/* What a node is, and what lies before and after it. */
enum {
    IS_OWN = 1,
    IS_SYSTEM = 2,
    LEADS_TO_OWN = 4,
    FOLLOWS_OWN = 8,
};

/* False if no library's frame has the user's before or after it. */
static bool find_roles(uint8_t *restrict role, const struct analysis *analysis)
{
    const struct stack_node *nodes = calltree_at(&analysis->tree, ROOT_STACK);
    uint32_t count = calltree_count(&analysis->tree);
    uint8_t *restrict marks = allocate(count, sizeof *marks);
    for (uint32_t node = count - 1; node > ROOT_STACK; node--) {
        enum owner owner = owner_of(analysis, node);
        marks[node] |= owner == OWNER_USER ? IS_OWN : owner == OWNER_SYSTEM ? IS_SYSTEM : 0;
        if (marks[node] & (IS_OWN | LEADS_TO_OWN))
            marks[nodes[node].parent] |= LEADS_TO_OWN;
    }
    bool any = false;
    for (uint32_t node = ROOT_STACK + 1; node < count; node++) {
        if (marks[nodes[node].parent] & (IS_OWN | FOLLOWS_OWN))
            marks[node] |= FOLLOWS_OWN;
        if (marks[node] & IS_SYSTEM && marks[node] & (LEADS_TO_OWN | FOLLOWS_OWN)) {
            role[node] = marks[node] & LEADS_TO_OWN ? BLAME_PLUMBING : BLAME_LIBRARY;
            any = true;
        }
    }
    free(marks);
    return any;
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

struct library_call {
    uint32_t caller; /* a name */
    uint32_t library;
    double size;
};

/* The calls from each function into each library. */
struct library_calls {
    struct strings libraries;
    ARRAY(struct span) texts; /* the same in the frames' names, which outlast this */
    uint32_t *of_name;        /* a function's library, plus one; or 0 */
    struct id_map index;
    ARRAY(struct library_call) list;
};

static uint32_t find_library(struct library_calls *calls, const struct frames *frames,
                             uint32_t name)
{
    if (calls->of_name[name])
        return calls->of_name[name] - 1;
    struct span library = library_of(frames_text(frames, name));
    uint32_t id = strings_intern(&calls->libraries, library);
    if (id == calls->texts.count)
        ARRAY_PUSH(calls->texts, library);
    calls->of_name[name] = id + 1;
    return id;
}

static void add_call(struct library_calls *calls, uint32_t caller, uint32_t library, double size)
{
    uint32_t index = id_map_get(&calls->index, caller, library);
    if (index >= calls->list.count) {
        index = (uint32_t)calls->list.count;
        id_map_set(&calls->index, caller, library, index);
        ARRAY_PUSH(calls->list, (struct library_call){caller, library, 0});
    }
    calls->list.items[index].size += size;
}

/* Names the library that has most of a function's size, and frees `calls`. */
static void name_libraries(struct blame *blame, struct library_calls *calls)
{
    for (size_t i = 0; i < calls->list.count; i++) {
        struct library_call call = calls->list.items[i];
        if (call.size > blame->of_name[call.caller].size / 2)
            blame->of_name[call.caller].library = calls->texts.items[call.library];
        blame->moved += call.size;
    }
    strings_free(&calls->libraries);
    ARRAY_FREE(calls->texts);
    free(calls->of_name);
    id_map_free(&calls->index);
    ARRAY_FREE(calls->list);
}

static bool is_charged_to(const struct blame *blame, const struct analysis *analysis, uint32_t node,
                          uint32_t parent)
{
    return blame->role[node] != BLAME_BEARS &&
           (blame->role[parent] != BLAME_BEARS || owner_of(analysis, parent) == OWNER_USER);
}

/* From the leaves: each library's node gets the weight of those beyond it, and then gives it up. */
static void charge_callers(struct blame *blame, const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->tree;
    const struct stack_node *nodes = calltree_at(tree, ROOT_STACK);
    struct library_calls calls = {
        .of_name = allocate(analysis->functions.name_count, sizeof *calls.of_name)};
    for (uint32_t node = calltree_count(tree) - 1; node > ROOT_STACK; node--) {
        uint32_t parent = nodes[node].parent;
        uint64_t total = calltree_total(tree, node).side[SIDE_MAIN].weight;
        uint64_t weight = blame->weight[node] += total;
        blame->weight[parent] -= total;
        if (weight == 0)
            continue;
        double size = (double)weight * analysis->scale.of_side[SIDE_MAIN];
        if (!is_charged_to(blame, analysis, node, parent)) {
            blame->of_name[nodes[node].label].size += size;
            continue;
        }
        blame->weight[parent] += weight;
        blame->weight[node] = 0;
        if (blame->role[parent] == BLAME_BEARS)
            add_call(&calls, nodes[parent].label,
                     find_library(&calls, &analysis->frames, nodes[node].label), size);
    }
    blame->weight[ROOT_STACK] = 0;
    name_libraries(blame, &calls);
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
    charge_callers(blame, analysis);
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
