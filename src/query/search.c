#include "query/search.h"

#include "query/compare/noise.h"
#include "query/pattern.h"

/* Both include the node itself. */
enum reach {
    AMONG_CALLERS = 1,
    AMONG_CALLEES = 2,
};

static void begin(struct search *search, const struct analysis *analysis)
{
    *search = (struct search){
        .active = true,
        .name_matches = allocate(analysis->functions.name_count, sizeof *search->name_matches),
        .name_count = analysis->functions.name_count,
    };
}

static void add_match(struct search *search, const struct function *function)
{
    search->name_matches[function->name] = true;
    search->function_count++;
    costs_add(&search->self, function->self);
}

static void spread(struct search *search, const struct calltree *tree)
{
    uint32_t count = calltree_count(tree);
    uint8_t *reach = search->reach = allocate(count, 1);
    for (uint32_t id = ROOT_STACK + 1; id < count; id++) {
        const struct stack_node *node = calltree_at(tree, id);
        reach[id] = reach[node->parent] & AMONG_CALLERS;
        if (!search->name_matches[node->label])
            continue;
        if (!reach[id])
            costs_add(&search->total, calltree_total(tree, id));
        for (uint32_t at = id; !(reach[at] & AMONG_CALLEES); at = calltree_at(tree, at)->parent)
            reach[at] |= AMONG_CALLEES;
        reach[id] |= AMONG_CALLERS;
    }
}

bool search_run(struct search *search, const struct analysis *analysis, const char *pattern,
                struct error *error)
{
    *search = (struct search){0};
    struct pattern *compiled = pattern_compile(pattern, PATTERN_SEARCH, error);
    if (!compiled)
        return false;
    begin(search, analysis);
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        if (pattern_matches(compiled, frames_text(analysis_frames(analysis), function->name)))
            add_match(search, function);
    }
    bool ok = !pattern_gave_up(compiled, error);
    pattern_free(compiled);
    if (ok)
        spread(search, &analysis->tree);
    else
        search_free(search);
    return ok;
}

void search_function(struct search *search, const struct analysis *analysis, uint32_t name)
{
    begin(search, analysis);
    const struct function *function = functions_find(&analysis->functions, name);
    if (function)
        add_match(search, function);
    spread(search, &analysis->tree);
}

void search_changes(struct search *search, const struct analysis *analysis, bool grew)
{
    begin(search, analysis);
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        if ((analysis_change(analysis, function->self) > 0) == grew &&
            noise_is_notable(analysis, function->self,
                             noise_judge_function(analysis, function, MEASURE_SELF)))
            add_match(search, function);
    }
    spread(search, &analysis->tree);
}

void search_free(struct search *search)
{
    free(search->name_matches);
    free(search->reach);
    *search = (struct search){0};
}

bool search_in_stack(const struct search *search, uint32_t tree_node)
{
    return search->active && (search->reach[tree_node] & AMONG_CALLERS);
}

bool search_reaches(const struct search *search, const struct graph *graph, uint32_t node)
{
    const struct graph_node *at = graph_at(graph, node);
    uint8_t wanted = graph->kind.upward ? AMONG_CALLERS : AMONG_CALLEES;
    for (uint32_t i = 0; search->active && i < at->member_count; i++) {
        if (search->reach[graph->members.items[at->first_member + i].at] & wanted)
            return true;
    }
    return false;
}

static struct costs costs_below(const struct search *search, const struct calltree *tree,
                                uint32_t top, bool self)
{
    if (top == ROOT_STACK)
        return self ? search->self : search->total;
    struct costs sum = {0};
    uint32_t node = top;
    do {
        bool matches = search->name_matches[calltree_at(tree, node)->label];
        if (matches)
            costs_add(&sum, self ? calltree_self(tree, node) : calltree_total(tree, node));
        bool descend = (search->reach[node] & AMONG_CALLEES) && (self || !matches);
        node = stacks_next(&tree->nodes, node, top, descend);
    } while (node != ROOT_STACK);
    return sum;
}

struct costs search_costs(const struct search *search, const struct graph *graph, uint32_t node,
                          bool self)
{
    const struct calltree *tree = &graph->analysis->tree;
    const struct graph_node *at = graph_at(graph, node);
    struct costs sum = {0};
    for (uint32_t i = 0; search->active && i < at->member_count; i++) {
        struct graph_member member = graph->members.items[at->first_member + i];
        if (!graph->kind.upward) {
            costs_add(&sum, costs_below(search, tree, member.at, self));
            continue;
        }
        if (self ? search->name_matches[calltree_at(tree, member.origin)->label]
                 : search_in_stack(search, member.at))
            costs_add(&sum, graph_member_costs(graph, member));
    }
    return sum;
}

/* The first node of `first` to `last`, going either way, that leads to a match; or NO_ID. */
static uint32_t first_reaching(const struct search *search, const struct graph *graph,
                               uint32_t first, uint32_t end, bool forward)
{
    for (uint32_t i = 0; i < end - first; i++) {
        uint32_t node = forward ? first + i : end - 1 - i;
        if (search_reaches(search, graph, node))
            return node;
    }
    return NO_ID;
}

static uint32_t reaching_child(const struct search *search, struct graph *graph, uint32_t node,
                               bool forward)
{
    const struct graph_node *at = graph_open(graph, node);
    return first_reaching(search, graph, at->first_child, at->first_child + at->child_count,
                          forward);
}

static uint32_t reaching_sibling(const struct search *search, const struct graph *graph,
                                 uint32_t node, bool forward)
{
    const struct graph_node *parent = graph_at(graph, graph_at(graph, node)->parent);
    uint32_t end = parent->first_child + parent->child_count;
    return forward ? first_reaching(search, graph, node + 1, end, true)
                   : first_reaching(search, graph, parent->first_child, node, false);
}

static uint32_t walk_on(const struct search *search, struct graph *graph, uint32_t node)
{
    uint32_t next = reaching_child(search, graph, node, true);
    for (; next == NO_ID && node != GRAPH_ROOT; node = graph_at(graph, node)->parent)
        next = reaching_sibling(search, graph, node, true);
    return next == NO_ID ? GRAPH_ROOT : next;
}

static uint32_t walk_back(const struct search *search, struct graph *graph, uint32_t node)
{
    uint32_t last = node == GRAPH_ROOT ? node : reaching_sibling(search, graph, node, false);
    if (last == NO_ID)
        return graph_at(graph, node)->parent;
    for (uint32_t child; (child = reaching_child(search, graph, last, false)) != NO_ID;)
        last = child;
    return last;
}

uint32_t search_step(const struct search *search, struct graph *graph, uint32_t from, bool forward)
{
    if (!search_reaches(search, graph, GRAPH_ROOT))
        return NO_ID;
    uint32_t node = from;
    do
        node = forward ? walk_on(search, graph, node) : walk_back(search, graph, node);
    while (!search_matches(search, graph_at(graph, node)->name));
    return node;
}
