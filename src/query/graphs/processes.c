#include "query/graphs/processes.h"

static bool is_process(const struct analysis *analysis, uint32_t node)
{
    return frames_at(&analysis->frames, analysis->tree.frames.items[node])->kind == KIND_PROCESS;
}

/* `sizes` is all zeros, before and after. */
static void add_process(struct function_process *found, double *sizes,
                        const struct analysis *analysis, uint32_t root, enum measure measure)
{
    const struct calltree *tree = &analysis->tree;
    for (uint32_t at = root; at != ROOT_STACK; at = stacks_next(&tree->nodes, at, root, true))
        sizes[calltree_at(tree, at)->label] += analysis_size(
            analysis, measure == MEASURE_SELF ? calltree_self(tree, at) : calltree_total(tree, at));
    for (uint32_t at = root; at != ROOT_STACK; at = stacks_next(&tree->nodes, at, root, true)) {
        uint32_t name = calltree_at(tree, at)->label;
        struct function_process *best = &found[name];
        best->others += sizes[name] > 0 && best->size > 0;
        if (sizes[name] > best->size)
            *best = (struct function_process){calltree_at(tree, root)->label, best->others,
                                              sizes[name]};
        sizes[name] = 0;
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
    double *sizes = allocate(analysis->functions.name_count, sizeof *sizes);
    for (uint32_t root = calltree_at(tree, ROOT_STACK)->first_child; root != ROOT_STACK;
         root = calltree_at(tree, root)->next_sibling) {
        if (is_process(analysis, root))
            add_process(found, sizes, analysis, root, measure);
    }
    free(sizes);
    return found;
}
