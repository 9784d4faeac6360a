#include "query/calltree.h"

void calltree_init(struct calltree *tree)
{
    *tree = (struct calltree){0};
    stacks_init(&tree->nodes);
    ARRAY_PUSH(tree->frames, ROOT_FRAME);
}

void calltree_free(struct calltree *tree)
{
    stacks_free(&tree->nodes);
    ARRAY_FREE(tree->frames);
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        free(tree->weight[side]);
        free(tree->samples[side]);
    }
    *tree = (struct calltree){0};
}

uint32_t calltree_child(struct calltree *tree, const struct frames *frames, uint32_t parent,
                        uint32_t frame)
{
    uint32_t child = stacks_child(&tree->nodes, parent, frames_at(frames, frame)->name);
    if (child == tree->frames.count)
        ARRAY_PUSH(tree->frames, frame);
    return child;
}

static void charge(uint64_t **column, const struct calltree *tree, uint32_t node, uint64_t amount)
{
    if (amount == 0)
        return;
    if (!*column)
        *column = allocate(calltree_count(tree), sizeof **column);
    (*column)[node] += amount;
}

void calltree_charge(struct calltree *tree, uint32_t node, enum side side, struct cost cost)
{
    charge(&tree->weight[side], tree, node, cost.weight);
    charge(&tree->samples[side], tree, node, cost.samples);
}

static void sum_column(const struct calltree *tree, uint64_t *column)
{
    for (uint32_t node = calltree_count(tree) - 1; column && node > ROOT_STACK; node--)
        column[calltree_at(tree, node)->parent] += column[node];
}

void calltree_sum(struct calltree *tree)
{
    hash_free(&tree->nodes.later_children);
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        sum_column(tree, tree->weight[side]);
        sum_column(tree, tree->samples[side]);
    }
}

struct costs calltree_self(const struct calltree *tree, uint32_t node)
{
    struct costs self = calltree_total(tree, node);
    for (uint32_t child = calltree_at(tree, node)->first_child; child != ROOT_STACK;
         child = calltree_at(tree, child)->next_sibling)
        costs_subtract(&self, calltree_total(tree, child));
    return self;
}

void calltree_reverse(struct calltree *reversed, const struct calltree *tree,
                      const struct frames *frames)
{
    calltree_init(reversed);
    uint32_t *mirror = allocate(calltree_count(tree), sizeof *mirror);
    for (uint32_t node = 0; node < calltree_count(tree); node++) {
        if (!costs_any(calltree_self(tree, node)))
            continue;
        for (uint32_t at = node; at != ROOT_STACK; at = calltree_at(tree, at)->parent)
            mirror[node] = calltree_child(reversed, frames, mirror[node], tree->frames.items[at]);
    }
    for (uint32_t node = 0; node < calltree_count(tree); node++) {
        struct costs self = calltree_self(tree, node);
        for (enum side side = SIDE_MAIN; side < SIDES && costs_any(self); side++)
            calltree_charge(reversed, mirror[node], side, self.side[side]);
    }
    calltree_sum(reversed);
    free(mirror);
}
