#include "query/graphs/graph.h"

/* With so many members, opening a node is long work. */
#define MANY_MEMBERS 4096U

static const struct calltree *tree_of(const struct graph *graph)
{
    return &graph->analysis->tree;
}

static uint32_t name_at(const struct graph *graph, uint32_t tree_node)
{
    return calltree_at(tree_of(graph), tree_node)->label;
}

struct costs graph_member_costs(const struct graph *graph, struct graph_member member)
{
    if (graph_climbs_from_self(graph->kind))
        return calltree_self(tree_of(graph), member.origin);
    return calltree_total(tree_of(graph), graph->kind.upward ? member.origin : member.at);
}

static void add_root_member(struct graph *graph, uint32_t node)
{
    struct graph_member member = {node, node};
    if (node % (16 * MANY_MEMBERS) == 0)
        progress_pulse(graph->analysis->progress);
    if (costs_any(graph_member_costs(graph, member)))
        ARRAY_PUSH(graph->members, member);
}

/* Recursion is counted once. A node comes after its parent, and a walk of the tree is slower. */
static void add_outermost_calls(struct graph *graph)
{
    const struct stack_node *nodes = calltree_at(tree_of(graph), ROOT_STACK);
    uint32_t count = calltree_count(tree_of(graph));
    bool *is_within = allocate(count, sizeof *is_within);
    for (uint32_t node = ROOT_STACK + 1; node < count; node++) {
        bool is_call = nodes[node].label == graph->kind.centre;
        if (is_call && !is_within[nodes[node].parent])
            add_root_member(graph, node);
        is_within[node] = is_call || is_within[nodes[node].parent];
    }
    free(is_within);
}

static void add_root_members(struct graph *graph)
{
    const struct calltree *tree = tree_of(graph);
    struct graph_kind kind = graph->kind;
    if (graph_climbs_from_self(kind)) {
        for (uint32_t node = 0; node < calltree_count(tree); node++) {
            if (kind.centre == ROOT_NAME || name_at(graph, node) == kind.centre)
                add_root_member(graph, node);
        }
        return;
    }
    if (kind.centre == ROOT_NAME)
        add_root_member(graph, ROOT_STACK);
    else
        add_outermost_calls(graph);
}

void graph_init(struct graph *graph, const struct analysis *analysis, struct graph_kind kind)
{
    *graph = (struct graph){
        .analysis = analysis,
        .kind = kind,
        .child_of_name = allocate(analysis->functions.name_count, sizeof *graph->child_of_name),
    };
    add_root_members(graph);
    const struct function *centre = functions_find(&analysis->functions, kind.centre);
    struct graph_node root = {
        .name = kind.centre,
        .frame = centre ? centre->frame : ROOT_FRAME,
        .parent = NO_ID,
        .member_count = (uint32_t)graph->members.count,
    };
    for (size_t i = 0; i < graph->members.count; i++)
        costs_add(&root.total, graph_member_costs(graph, graph->members.items[i]));
    root.size = analysis_size(analysis, root.total);
    ARRAY_PUSH(graph->nodes, root);
}

void graph_free(struct graph *graph)
{
    ARRAY_FREE(graph->nodes);
    ARRAY_FREE(graph->members);
    ARRAY_FREE(graph->scratch);
    ARRAY_FREE(graph->states);
    free(graph->child_of_name);
    *graph = (struct graph){0};
}

/* Opening a node */

/* Both of these put what comes after `member` in the scratch list, and return its repeats. */

static uint32_t gather_caller(struct graph *graph, struct graph_member member, uint32_t name)
{
    uint32_t repeats = 0;
    if (name != ROOT_NAME) {
        do {
            member.at = calltree_at(tree_of(graph), member.at)->parent;
            repeats++;
        } while (graph->kind.fold_recursion && name_at(graph, member.at) == name);
    }
    if (member.at != ROOT_STACK)
        ARRAY_PUSH(graph->scratch, member);
    return repeats;
}

static uint32_t gather_callees(struct graph *graph, struct graph_member member, uint32_t name)
{
    const struct calltree *tree = tree_of(graph);
    uint32_t repeats = 0;
    uint32_t at = member.at;
    do {
        uint32_t child = calltree_at(tree, at)->first_child;
        at = ROOT_STACK;
        repeats++;
        for (; child != ROOT_STACK; child = calltree_at(tree, child)->next_sibling) {
            if (graph->kind.fold_recursion && name_at(graph, child) == name)
                at = child;
            else
                ARRAY_PUSH(graph->scratch, (struct graph_member){child, 0});
        }
    } while (at != ROOT_STACK);
    return repeats;
}

/* Makes a child for each name in the scratch list. */
static void add_children(struct graph *graph, uint32_t parent)
{
    size_t first = graph->nodes.count;
    uint32_t depth = graph_at(graph, parent)->depth + 1;
    for (size_t i = 0; i < graph->scratch.count; i++) {
        struct graph_member member = graph->scratch.items[i];
        uint32_t name = name_at(graph, member.at);
        if (graph->child_of_name[name] < first) {
            graph->child_of_name[name] = (uint32_t)graph->nodes.count;
            ARRAY_PUSH(graph->nodes,
                       (struct graph_node){.name = name,
                                           .frame = tree_of(graph)->frames.items[member.at],
                                           .parent = parent,
                                           .depth = depth});
        }
        struct graph_node *child = &graph->nodes.items[graph->child_of_name[name]];
        costs_add(&child->total, graph_member_costs(graph, member));
        child->member_count++;
    }

    for (size_t id = first; id < graph->nodes.count; id++) {
        struct graph_node *child = &graph->nodes.items[id];
        child->size = analysis_size(graph->analysis, child->total);
        child->first_member = graph->members.count;
        graph->members.count += child->member_count;
        child->member_count = 0;
    }
    ARRAY_RESERVE(graph->members, graph->members.count);
    for (size_t i = 0; i < graph->scratch.count; i++) {
        struct graph_member member = graph->scratch.items[i];
        struct graph_node *child =
            &graph->nodes.items[graph->child_of_name[name_at(graph, member.at)]];
        graph->members.items[child->first_member + child->member_count++] = member;
    }
}

static int compare_children(const void *left, const void *right, void *context)
{
    const struct graph_node *a = left;
    const struct graph_node *b = right;
    const struct frames *frames = analysis_frames(((const struct graph *)context)->analysis);
    int order = COMPARE(b->size, a->size);
    return order ? order : span_compare(frames_text(frames, a->name), frames_text(frames, b->name));
}

const struct graph_node *graph_open(struct graph *graph, uint32_t node)
{
    struct graph_node opened = *graph_at(graph, node);
    if (opened.open)
        return graph_at(graph, node);

    graph->scratch.count = 0;
    opened.repeats = 1;
    if ((opened.member_count >= MANY_MEMBERS || node % MANY_MEMBERS == 0) &&
        !progress_pulse(graph->analysis->progress))
        opened.member_count = 0;
    for (uint32_t i = 0; i < opened.member_count; i++) {
        struct graph_member member = graph->members.items[opened.first_member + i];
        uint32_t repeats = graph->kind.upward ? gather_caller(graph, member, opened.name)
                                              : gather_callees(graph, member, opened.name);
        opened.repeats = MAX(opened.repeats, repeats);
    }
    opened.first_child = (uint32_t)graph->nodes.count;
    add_children(graph, node);
    if (graph->scratch.count > MANY_MEMBERS)
        ARRAY_FREE(graph->scratch); /* Only the first few nodes need so much. */
    opened.child_count = (uint32_t)graph->nodes.count - opened.first_child;
    struct graph_node *children = graph->nodes.items + opened.first_child;
    if (opened.child_count < MANY_MEMBERS || progress_pulse(graph->analysis->progress))
        qsort_r(children, opened.child_count, sizeof *children, compare_children, graph);

    opened.rest = opened.total;
    for (uint32_t i = 0; i < opened.child_count; i++)
        costs_subtract(&opened.rest, children[i].total);
    opened.open = true;
    graph->nodes.items[node] = opened;
    return graph_at(graph, node);
}

/* Finding the way */

struct costs graph_self(struct graph *graph, uint32_t node)
{
    const struct graph_node *at = graph_open(graph, node);
    struct graph_kind kind = graph->kind;
    if (!kind.upward)
        return at->rest;
    if (kind.centre == ROOT_NAME)
        return at->depth == 1 ? at->total : (struct costs){0};
    const struct function *centre = functions_find(&graph->analysis->functions, kind.centre);
    return centre && node == GRAPH_ROOT ? centre->self : (struct costs){0};
}

uint32_t graph_child(struct graph *graph, uint32_t node, uint32_t name)
{
    const struct graph_node *parent = graph_open(graph, node);
    for (uint32_t i = 0; i < parent->child_count; i++) {
        if (graph_at(graph, parent->first_child + i)->name == name)
            return parent->first_child + i;
    }
    return NO_ID;
}

struct path graph_path(const struct graph *graph, uint32_t node)
{
    struct path path = {0};
    size_t depth = graph_at(graph, node)->depth;
    ARRAY_RESERVE(path, depth);
    path.count = depth;
    for (; depth > 0; node = graph_at(graph, node)->parent)
        path.items[--depth] = graph_at(graph, node)->name;
    return path;
}

static uint32_t step_by_name(struct graph *graph, uint32_t node, uint32_t name)
{
    uint32_t own_name = graph_at(graph, node)->name;
    for (uint32_t at = node; at != NO_ID; at = graph_child(graph, at, own_name)) {
        uint32_t child = graph_child(graph, at, name);
        if (child != NO_ID)
            return child;
    }
    return graph->kind.fold_recursion && name == own_name ? node : NO_ID;
}

/* A process's name has its suffix or not, as the samples happen to hold its namesake. */
static uint32_t other_spelling(const struct graph *graph, struct span name)
{
    struct buffer other = {0};
    bool had_suffix = span_drop_suffix(&name, PROCESS_SUFFIX);
    buffer_append(&other, name);
    buffer_add(&other, had_suffix ? "" : PROCESS_SUFFIX);
    uint32_t id = frames_find_text(analysis_frames(graph->analysis), buffer_span(&other));
    buffer_free(&other);
    return id;
}

uint32_t graph_step(struct graph *graph, uint32_t node, struct span name)
{
    uint32_t next =
        step_by_name(graph, node, frames_find_text(analysis_frames(graph->analysis), name));
    return next != NO_ID ? next : step_by_name(graph, node, other_spelling(graph, name));
}

uint32_t graph_follow(struct graph *graph, const struct path *path, bool *complete)
{
    uint32_t node = GRAPH_ROOT;
    *complete = true;
    for (size_t i = 0; i < path->count && *complete; i++) {
        uint32_t next = step_by_name(graph, node, path->items[i]);
        if (next == NO_ID)
            next = graph_step(graph, node,
                              frames_text(analysis_frames(graph->analysis), path->items[i]));
        *complete = next != NO_ID;
        node = *complete ? next : node;
    }
    return node;
}

void graph_append_stack(struct buffer *out, const struct graph *graph, uint32_t node,
                        const char *separator)
{
    struct path path = graph_path(graph, node);
    for (size_t i = 0; i < path.count; i++) {
        buffer_add(out, i ? separator : "");
        buffer_append(out, frames_text(analysis_frames(graph->analysis), path.items[i]));
    }
    ARRAY_FREE(path);
}

void graph_mark_stacks(const struct graph *graph, uint32_t node, bool *marks)
{
    const struct graph_node *at = graph_at(graph, node);
    for (uint32_t i = 0; i < at->member_count; i++) {
        struct graph_member member = graph->members.items[at->first_member + i];
        uint32_t end = graph->kind.upward ? member.origin : member.at;
        do {
            marks[end] = true;
            end = graph->kind.upward ? ROOT_STACK
                                     : stacks_next(&tree_of(graph)->nodes, end, member.at, true);
        } while (end != ROOT_STACK);
    }
}

/* The heaviest node of the call tree with this name, at or beyond `member`; or NO_ID. */
static uint32_t nearest_in_tree(const struct graph *graph, struct graph_member member,
                                uint32_t name, double *size)
{
    const struct calltree *tree = tree_of(graph);
    uint32_t best = NO_ID;
    uint32_t at = member.at;
    do {
        bool found = name_at(graph, at) == name;
        double here = 0;
        if (found)
            here =
                analysis_size(graph->analysis,
                              graph_member_costs(graph, (struct graph_member){at, member.origin}));
        if (here > *size) {
            best = at;
            *size = here;
        }
        if (graph->kind.upward)
            at = found ? ROOT_STACK : calltree_at(tree, at)->parent;
        else
            at = stacks_next(&tree->nodes, at, member.at, !found);
    } while (at != ROOT_STACK);
    return best;
}

/* The way through the call tree from a member of `top` to the node `to`, as names. */
static struct path tree_path(const struct graph *graph, uint32_t top, uint32_t from, uint32_t to)
{
    const struct calltree *tree = tree_of(graph);
    struct path path = graph_path(graph, top);
    size_t start = path.count;
    if (graph->kind.upward) {
        if (graph_at(graph, top)->name == ROOT_NAME)
            ARRAY_PUSH(path, name_at(graph, from));
        for (uint32_t at = from; at != to; at = calltree_at(tree, at)->parent)
            ARRAY_PUSH(path, name_at(graph, calltree_at(tree, at)->parent));
        return path;
    }
    for (uint32_t at = to; at != from; at = calltree_at(tree, at)->parent)
        ARRAY_PUSH(path, name_at(graph, at));
    for (size_t low = start, high = path.count; low + 1 < high; low++, high--) {
        uint32_t name = path.items[low];
        path.items[low] = path.items[high - 1];
        path.items[high - 1] = name;
    }
    return path;
}

uint32_t graph_find_tree_node(struct graph *graph, uint32_t top, uint32_t from, uint32_t to)
{
    struct path path = tree_path(graph, top, from, to);
    bool complete = false;
    uint32_t found = graph_follow(graph, &path, &complete);
    ARRAY_FREE(path);
    return complete ? found : NO_ID;
}

uint32_t graph_find_function(struct graph *graph, uint32_t top, uint32_t name)
{
    uint32_t child = graph->kind.upward ? graph_child(graph, top, name) : NO_ID;
    if (child != NO_ID)
        return child;
    const struct graph_node *node = graph_at(graph, top);
    uint32_t from = NO_ID;
    uint32_t to = NO_ID;
    double size = 0;
    for (uint32_t i = 0; i < node->member_count; i++) {
        struct graph_member member = graph->members.items[node->first_member + i];
        uint32_t found = nearest_in_tree(graph, member, name, &size);
        from = found == NO_ID ? from : member.at;
        to = found == NO_ID ? to : found;
    }
    return to == NO_ID ? NO_ID : graph_find_tree_node(graph, top, from, to);
}
