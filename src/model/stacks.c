#include "model/stacks.h"

void stacks_init(struct stacks *stacks)
{
    *stacks = (struct stacks){0};
    ARRAY_PUSH(stacks->nodes, (struct stack_node){0});
}

void stacks_free(struct stacks *stacks)
{
    ARRAY_FREE(stacks->nodes);
    ARRAY_FREE(stacks->locations);
    hash_free(&stacks->later_children);
}

uint32_t stacks_add_child(struct stacks *stacks, uint32_t parent, uint32_t label)
{
    uint32_t child = stacks_count(stacks);
    if (child == NO_ID)
        memory_exhausted();
    ARRAY_PUSH(stacks->nodes, (struct stack_node){label, parent, ROOT_STACK, ROOT_STACK});
    struct stack_node *nodes = stacks->nodes.items;
    uint32_t first = nodes[parent].first_child;
    if (first == ROOT_STACK) {
        nodes[parent].first_child = child;
    } else {
        nodes[child].next_sibling = nodes[first].next_sibling;
        nodes[first].next_sibling = child;
    }
    return child;
}

static uint32_t add_child_at(struct stacks *stacks, uint32_t parent, uint32_t label,
                             uint32_t location)
{
    uint32_t child = stacks_add_child(stacks, parent, label);
    while (location != NO_LOCATION && stacks->locations.count <= child)
        ARRAY_PUSH(stacks->locations, stacks->locations.count == child ? location : NO_LOCATION);
    return child;
}

uint32_t stacks_later_child(struct stacks *stacks, uint32_t parent, uint32_t label,
                            uint32_t location)
{
    const struct stack_node *nodes = stacks->nodes.items;
    if (nodes[parent].first_child == ROOT_STACK)
        return add_child_at(stacks, parent, label, location);

    uint32_t hash = hash_pair(parent, (uint64_t)location << 32 | label);
    struct hash_probe probe = hash_probe(&stacks->later_children, hash);
    for (uint32_t id = hash_next(&probe); id != NO_ID; id = hash_next(&probe)) {
        if (nodes[id].parent == parent && nodes[id].label == label &&
            stacks_location(stacks, id) == location)
            return id;
    }
    uint32_t child = add_child_at(stacks, parent, label, location);
    hash_add(&stacks->later_children, hash, child);
    return child;
}

uint32_t stacks_next(const struct stacks *stacks, uint32_t node, uint32_t top, bool descend)
{
    const struct stack_node *nodes = stacks->nodes.items;
    if (descend && nodes[node].first_child != ROOT_STACK)
        return nodes[node].first_child;
    while (node != top && nodes[node].next_sibling == ROOT_STACK)
        node = nodes[node].parent;
    return node == top ? ROOT_STACK : nodes[node].next_sibling;
}

static inline uint32_t key_at(const struct stacks *stacks, uint32_t node, const uint32_t *keys,
                              bool by_node)
{
    uint32_t index = by_node ? node : stacks_at(stacks, node)->label;
    return keys ? keys[index] : index;
}

static inline bool *find_repeats(const struct stacks *stacks, const uint32_t *keys, bool by_node,
                                 uint32_t key_count)
{
    bool *recurs = allocate(stacks_count(stacks), sizeof *recurs);
    bool *on_path = allocate(key_count, sizeof *on_path);
    uint32_t node = stacks_at(stacks, ROOT_STACK)->first_child;
    while (node != ROOT_STACK) {
        const struct stack_node *at = stacks_at(stacks, node);
        uint32_t key = key_at(stacks, node, keys, by_node);
        recurs[node] = on_path[key];
        on_path[key] = true;
        if (at->first_child != ROOT_STACK) {
            node = at->first_child;
            continue;
        }
        for (; node != ROOT_STACK; node = at->parent) {
            at = stacks_at(stacks, node);
            on_path[key_at(stacks, node, keys, by_node)] = recurs[node];
            if (at->next_sibling != ROOT_STACK) {
                node = at->next_sibling;
                break;
            }
        }
    }
    free(on_path);
    return recurs;
}

bool *stacks_find_recursion(const struct stacks *stacks, const uint32_t *key_of, uint32_t key_count)
{
    return find_repeats(stacks, key_of, false, key_count);
}

bool *stacks_find_repeats(const struct stacks *stacks, const uint32_t *key_of_node,
                          uint32_t key_count)
{
    return find_repeats(stacks, key_of_node, true, key_count);
}
