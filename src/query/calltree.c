#include "query/calltree.h"

#define REPORT_EVERY 4096U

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
        free(tree->squares[side]);
        free(tree->interrupts[side]);
    }
    for (size_t state = 0; state < COUNT_OF(tree->in_state); state++)
        free(tree->in_state[state]);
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

uint32_t calltree_add_child(struct calltree *tree, uint32_t parent, uint32_t name, uint32_t frame)
{
    ARRAY_PUSH(tree->frames, frame);
    return stacks_add_child(&tree->nodes, parent, name);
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
    charge(&tree->interrupts[side], tree, node, cost.interrupts);
    if (cost.squares > 0 && !tree->squares[side])
        tree->squares[side] = allocate(calltree_count(tree), sizeof(double));
    if (cost.squares > 0)
        tree->squares[side][node] += cost.squares;
}

void calltree_charge_state(struct calltree *tree, uint32_t node, enum run_state state,
                           uint64_t weight)
{
    charge(&tree->in_state[state], tree, node, weight);
}

static void sum_column(const struct calltree *tree, uint64_t *column)
{
    for (uint32_t node = calltree_count(tree) - 1; column && node > ROOT_STACK; node--)
        column[calltree_at(tree, node)->parent] += column[node];
}

void calltree_sum(struct calltree *tree)
{
    hash_free(&tree->nodes.later_children);
    for (size_t state = 0; state < COUNT_OF(tree->in_state); state++)
        sum_column(tree, tree->in_state[state]);
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        sum_column(tree, tree->weight[side]);
        sum_column(tree, tree->samples[side]);
        sum_column(tree, tree->interrupts[side]);
        for (uint32_t node = calltree_count(tree) - 1; tree->squares[side] && node > ROOT_STACK;
             node--)
            tree->squares[side][calltree_at(tree, node)->parent] += tree->squares[side][node];
    }
}

bool calltree_extract(struct calltree *part, const struct calltree *tree,
                      const struct frames *frames, const bool *chosen, bool reverse,
                      struct progress *progress)
{
    calltree_init(part);
    uint32_t *image = allocate(calltree_count(tree), sizeof *image);
    ARRAY(uint32_t) stack = {0}; /* from the leaf */
    bool ok = true;
    for (uint32_t node = 0; node < calltree_count(tree); node++) {
        if (ok && node % REPORT_EVERY == 0)
            ok = progress_report(progress, UNKNOWN_SHARE, &(struct error){""});
        bool taken = ok && (!chosen || chosen[node]) && costs_any(calltree_self(tree, node));
        image[node] = taken ? ROOT_STACK : NO_ID;
        stack.count = 0;
        for (uint32_t at = node; taken && at != ROOT_STACK; at = calltree_at(tree, at)->parent)
            ARRAY_PUSH(stack, tree->frames.items[at]);
        for (size_t i = 0; i < stack.count; i++)
            image[node] = calltree_child(part, frames, image[node],
                                         stack.items[reverse ? i : stack.count - 1 - i]);
    }
    for (uint32_t node = 0; node < calltree_count(tree); node++) {
        for (enum side side = SIDE_MAIN; side < SIDES && image[node] != NO_ID; side++)
            calltree_charge(part, image[node], side, calltree_self(tree, node).side[side]);
    }
    calltree_sum(part);
    ARRAY_FREE(stack);
    free(image);
    return ok;
}
