/*
 * Stacks merged into a tree. A stack is the index of its last node, and a parent always has a
 * lower index than its children, so one pass up or down the array replaces recursion.
 */
#ifndef NCFLAME_MODEL_STACKS_H
#define NCFLAME_MODEL_STACKS_H

#include "base/hash.h"
#include "base/memory.h"

/* The empty stack. Being nobody's child or sibling, it also ends those lists. */
#define ROOT_STACK 0U

#define NO_LOCATION 0U

#define MAX_STACK_DEPTH 65536U

struct stack_node {
    uint32_t label; /* a frame or a name, as the owner chooses */
    uint32_t parent;
    uint32_t first_child;
    uint32_t next_sibling;
};

struct stacks {
    ARRAY(struct stack_node) nodes;
    struct hash_index later_children; /* most nodes have one child, which needs no index */
    /* By node, as far as any has one. Siblings of one label stay apart if their locations differ.
     */
    ARRAY(uint32_t) locations;
};

void stacks_init(struct stacks *stacks);
void stacks_free(struct stacks *stacks);

static inline uint32_t stacks_count(const struct stacks *stacks)
{
    return (uint32_t)stacks->nodes.count;
}

static inline const struct stack_node *stacks_at(const struct stacks *stacks, uint32_t node)
{
    return &stacks->nodes.items[node];
}

static inline uint32_t stacks_location(const struct stacks *stacks, uint32_t node)
{
    return node < stacks->locations.count ? stacks->locations.items[node] : NO_LOCATION;
}

/* The part of stacks_child_at() that is not worth inlining. */
uint32_t stacks_later_child(struct stacks *stacks, uint32_t parent, uint32_t label,
                            uint32_t location);

/* The child of `parent` with this label and location, added if it is new. */
static inline uint32_t stacks_child_at(struct stacks *stacks, uint32_t parent, uint32_t label,
                                       uint32_t location)
{
    uint32_t first = stacks->nodes.items[parent].first_child;
    if (first != ROOT_STACK && stacks->nodes.items[first].label == label &&
        stacks_location(stacks, first) == location)
        return first;
    return stacks_later_child(stacks, parent, label, location);
}

static inline uint32_t stacks_child(struct stacks *stacks, uint32_t parent, uint32_t label)
{
    return stacks_child_at(stacks, parent, label, NO_LOCATION);
}

/* Starts to fetch what stacks_child() may need. */
static inline void stacks_prefetch(const struct stacks *stacks, uint32_t parent, uint32_t label)
{
    __builtin_prefetch(stacks_at(stacks, parent));
    hash_prefetch(&stacks->later_children, hash_pair(parent, label));
}

/* A new child, even if one has this label already. stacks_child() may not find it. */
uint32_t stacks_add_child(struct stacks *stacks, uint32_t parent, uint32_t label);

/*
 * The node after `node` in a depth-first walk of the subtree of `top`, or ROOT_STACK at its end.
 * Children are visited only if `descend` is set.
 */
uint32_t stacks_next(const struct stacks *stacks, uint32_t node, uint32_t top, bool descend);

/*
 * By node, whether one of its ancestors has the same key. `key_of` gives each label a key below
 * `key_count`; with NULL a label is its own key. The caller frees the result.
 */
bool *stacks_find_recursion(const struct stacks *stacks, const uint32_t *key_of,
                            uint32_t key_count);

/* The same with a key for each node. */
bool *stacks_find_repeats(const struct stacks *stacks, const uint32_t *key_of_node,
                          uint32_t key_count);

#endif
