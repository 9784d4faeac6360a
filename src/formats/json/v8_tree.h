/* The call tree of a V8 profile, and the stacks that its nodes stand for. */
#ifndef NCFLAME_FORMATS_JSON_V8_TREE_H
#define NCFLAME_FORMATS_JSON_V8_TREE_H

#include "formats/json/functions.h"

struct v8_node {
    uint32_t id;     /* or NO_ID */
    uint32_t parent; /* an index; or NO_ID */
    struct script_function function;
    uint32_t hits;
    uint32_t first_line; /* among the tree's lines */
    uint32_t line_count;
    uint32_t stack; /* NO_ID until it is needed */
    uint32_t depth;
    uint32_t samples; /* so far */
};

/* How often a node was sampled at a line. */
struct v8_line {
    uint32_t number;
    uint32_t stack; /* NO_ID until it is needed */
    uint64_t ticks; /* with those of the node's earlier lines */
};

/* A node, by its index, names another by its id. */
struct v8_link {
    uint32_t node;
    uint32_t other;
    bool is_child;
};

/* All zeros, with the context of the functions set, is the empty tree. Errors give only a cause. */
struct v8_tree {
    struct script_functions functions;
    ARRAY(struct v8_node) nodes;
    ARRAY(struct v8_line) lines;
    ARRAY(struct v8_link) links;
    ARRAY(uint32_t) of_low_id; /* a node, or NO_ID. V8 counts from 1, so this needs no hashing */
    struct id_map of_other_id;
    ARRAY(uint32_t) path;
};

/* Returns its index. */
uint32_t v8_add_node(struct v8_tree *tree, uint32_t parent);

/* Makes a node known by its id, once that has been read. */
bool v8_end_node(struct v8_tree *tree, uint32_t index);

/* Adds a line to the newest node. */
void v8_add_line(struct v8_tree *tree, uint32_t number, uint32_t ticks);

bool v8_find_node(struct v8_tree *tree, uint32_t id, uint32_t *index);

/* The node of an id if that is quick to find; otherwise NO_ID. */
static inline uint32_t v8_peek_node(const struct v8_tree *tree, uint32_t id)
{
    return id < tree->of_low_id.count ? tree->of_low_id.items[id] : NO_ID;
}

/* Only once all nodes are there. */
bool v8_follow_link(struct v8_tree *tree, struct v8_link link);

/* The stack for one more sample of a node. Only once all links are followed. */
bool v8_sample_stack(struct v8_tree *tree, uint32_t index, uint32_t *stack);

void v8_tree_free(struct v8_tree *tree);

#endif
