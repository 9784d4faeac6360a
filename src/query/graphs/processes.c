#include "query/graphs/processes.h"

static bool is_process(const struct analysis *analysis, uint32_t node)
{
    return frames_at(&analysis->frames, analysis->tree.frames.items[node])->kind == KIND_PROCESS;
}

/* The weights of one process's functions, on both sides. All zeros, before and after. */
struct tally {
    uint64_t *of_name;
    ARRAY(uint32_t) names; /* those that may have some */
};

static void add_process(struct function_process *found, struct tally *tally,
                        const struct calltree *tree, uint32_t root, enum measure measure)
{
    for (uint32_t at = root; at != ROOT_STACK; at = stacks_next(&tree->nodes, at, root, true)) {
        const struct stack_node *node = calltree_at(tree, at);
        struct costs total = calltree_total(tree, at);
        uint64_t weight = total.side[SIDE_MAIN].weight + total.side[SIDE_BASE].weight;
        if (!tally->of_name[node->label])
            ARRAY_PUSH(tally->names, node->label);
        tally->of_name[node->label] += weight;
        if (measure == MEASURE_SELF && at != root)
            tally->of_name[calltree_at(tree, node->parent)->label] -= weight;
    }
    while (tally->names.count) {
        uint32_t name = tally->names.items[--tally->names.count];
        uint64_t weight = tally->of_name[name];
        struct function_process *best = &found[name];
        best->others += weight && best->weight;
        if (weight > best->weight)
            *best = (struct function_process){calltree_at(tree, root)->label, best->others, weight};
        tally->of_name[name] = 0;
    }
}

struct function_process *processes_of_functions(const struct analysis *analysis,
                                                enum measure measure)
{
    const struct calltree *tree = &analysis->tree;
    size_t count = 0;
    for (uint32_t root = calltree_at(tree, ROOT_STACK)->first_child; root != ROOT_STACK;
         root = calltree_at(tree, root)->next_sibling)
        count += is_process(analysis, root);
    if (count < 2)
        return NULL;
    struct function_process *found = allocate(analysis->functions.name_count, sizeof *found);
    struct tally tally = {.of_name =
                              allocate(analysis->functions.name_count, sizeof *tally.of_name)};
    for (uint32_t root = calltree_at(tree, ROOT_STACK)->first_child; root != ROOT_STACK;
         root = calltree_at(tree, root)->next_sibling) {
        if (is_process(analysis, root))
            add_process(found, &tally, tree, root, measure);
    }
    free(tally.of_name);
    ARRAY_FREE(tally.names);
    return found;
}
