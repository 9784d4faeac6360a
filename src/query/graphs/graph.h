/*
 * A call tree as it is looked at: top-down, bottom-up, or outwards from one function. A node's
 * children are merged and sorted only when it is opened, so the cost follows what is looked at.
 */
#ifndef NCFLAME_QUERY_GRAPHS_GRAPH_H
#define NCFLAME_QUERY_GRAPHS_GRAPH_H

#include "query/analysis.h"

#define GRAPH_ROOT 0U

struct graph_kind {
    bool upward;         /* children are callers */
    bool fold_recursion; /* a function that calls itself is one node */
    uint32_t centre;     /* the name of the function at the root, or ROOT_NAME for all */
    bool self_only;      /* upward from a centre: follow its self cost alone */
};

/* Whether a member carries only the self cost of its origin. */
static inline bool graph_climbs_from_self(struct graph_kind kind)
{
    return kind.upward && (kind.centre == ROOT_NAME || kind.self_only);
}

/* A node of the call tree that a graph node stands for. */
struct graph_member {
    uint32_t at;
    uint32_t origin; /* upward only: where the climb started, whose cost it carries */
};

struct graph_node {
    uint32_t name;
    uint32_t frame;
    uint32_t parent; /* the root's is NO_ID */
    uint32_t depth;
    struct costs total;
    double size; /* analysis_size() of the total */
    size_t first_member;
    uint32_t member_count;

    /* Set by graph_open(). Children are consecutive, the largest first. */
    bool open;
    uint32_t first_child;
    uint32_t child_count;
    uint32_t repeats;  /* the deepest recursion that is folded into it; 1 if none is */
    struct costs rest; /* what its children leave */
};

/* Weights by run_state. */
struct states {
    uint64_t weight[RUN_STATES];
};

struct graph {
    const struct analysis *analysis;
    struct graph_kind kind;
    ARRAY(struct graph_node) nodes;
    ARRAY(struct graph_member) members;
    ARRAY(struct graph_member) scratch;
    uint32_t *child_of_name;
    ARRAY(struct states) states; /* by node, as far as query/graphs/states.h was asked */
};

void graph_init(struct graph *graph, const struct analysis *analysis, struct graph_kind kind);
void graph_free(struct graph *graph);

/* Pointers to nodes last until another node is opened. */
static inline const struct graph_node *graph_at(const struct graph *graph, uint32_t node)
{
    return &graph->nodes.items[node];
}

const struct graph_node *graph_open(struct graph *graph, uint32_t node);

static inline struct span graph_name(const struct graph *graph, uint32_t node)
{
    return frames_text(analysis_frames(graph->analysis), graph_at(graph, node)->name);
}

/* Whether a node is a function with a name that the user wrote. */
static inline bool graph_is_own(const struct graph *graph, uint32_t node)
{
    uint32_t frame = graph_at(graph, node)->frame;
    return frames_at(analysis_frames(graph->analysis), frame)->kind != KIND_UNKNOWN &&
           analysis_owner(graph->analysis, frame) == OWNER_USER;
}

struct costs graph_member_costs(const struct graph *graph, struct graph_member member);

/* The self cost of a node. Upward, all of it lies with the functions where the climb starts. */
struct costs graph_self(struct graph *graph, uint32_t node);

/* The child with this name, or NO_ID. */
uint32_t graph_child(struct graph *graph, uint32_t node, uint32_t name);

/* The same, but it looks through recursive calls, folded or not, and past PROCESS_SUFFIX. */
uint32_t graph_step(struct graph *graph, uint32_t node, struct span name);

/* The names from the root, which is left out, to a node. It finds the node in another graph. */
struct path {
    uint32_t *items;
    size_t count;
    size_t capacity;
};

struct path graph_path(const struct graph *graph, uint32_t node);

/*
 * The node that `path` leads to, whether or not it was taken with recursion folded. If the path
 * breaks off, this is the last node on it, and `complete` is cleared.
 */
uint32_t graph_follow(struct graph *graph, const struct path *path, bool *complete);

/* Appends the names on the way to `node`, joined by `separator`. */
void graph_append_stack(struct buffer *out, const struct graph *graph, uint32_t node,
                        const char *separator);

/* Marks, by node of the call tree, where the stacks that pass through `node` end. */
void graph_mark_stacks(const struct graph *graph, uint32_t node, bool *marks);

/* The node that a way through the call tree leads to, `from` a member of `top`; or NO_ID. */
uint32_t graph_find_tree_node(struct graph *graph, uint32_t top, uint32_t from, uint32_t to);

/* The node beyond `top` that holds most of a function's cost, or NO_ID. */
uint32_t graph_find_function(struct graph *graph, uint32_t top, uint32_t name);

#endif
