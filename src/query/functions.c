#include "query/functions.h"

/* One column of one name. They are kept apart from the list, to fit the processor's cache. */
struct sums {
    uint64_t self;
    uint64_t total;
};

static void list_functions(struct functions *functions, const struct calltree *tree)
{
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(tree); node++) {
        uint32_t name = calltree_at(tree, node)->label;
        if (!functions->index_of_name[name]) {
            ARRAY_PUSH(functions->list,
                       (struct function){.name = name, .frame = tree->frames.items[node]});
            functions->index_of_name[name] = (uint32_t)functions->list.count;
        }
    }
}

/* By name; NULL if the column is. */
static struct sums *sum_column(const struct calltree *tree, const uint64_t *column,
                               const bool *recurs, uint32_t name_count)
{
    struct sums *sums = column ? allocate(name_count, sizeof *sums) : NULL;
    for (uint32_t node = ROOT_STACK + 1; sums && node < calltree_count(tree); node++) {
        const struct stack_node *at = calltree_at(tree, node);
        sums[at->label].total += recurs[node] ? 0 : column[node];
        sums[at->label].self += column[node];
        sums[calltree_at(tree, at->parent)->label].self -= column[node];
    }
    return sums;
}

static void add_side(struct functions *functions, const struct calltree *tree, const bool *recurs,
                     enum side side)
{
    struct sums *weights = sum_column(tree, tree->weight[side], recurs, functions->name_count);
    struct sums *samples = sum_column(tree, tree->samples[side], recurs, functions->name_count);
    struct sums *interrupts =
        sum_column(tree, tree->interrupts[side], recurs, functions->name_count);
    for (size_t i = 0; i < functions->list.count && (weights || samples); i++) {
        struct function *function = &functions->list.items[i];
        struct sums weight = weights ? weights[function->name] : (struct sums){0};
        struct sums count = samples ? samples[function->name] : (struct sums){0};
        struct sums foreign = interrupts ? interrupts[function->name] : (struct sums){0};
        function->self.side[side] = (struct cost){weight.self, count.self, 0, foreign.self};
        function->total.side[side] = (struct cost){weight.total, count.total, 0, foreign.total};
    }
    free(weights);
    free(samples);
    free(interrupts);

    for (uint32_t node = ROOT_STACK + 1; tree->squares[side] && node < calltree_count(tree);
         node++) {
        struct function *function =
            &functions->list.items[functions->index_of_name[calltree_at(tree, node)->label] - 1];
        function->self.side[side].squares += calltree_self(tree, node).side[side].squares;
        function->total.side[side].squares += recurs[node] ? 0 : tree->squares[side][node];
    }
}

void functions_build(struct functions *functions, const struct calltree *tree,
                     const struct frames *frames)
{
    uint32_t name_count = frames_name_count(frames);
    *functions = (struct functions){
        .index_of_name = allocate(name_count, sizeof *functions->index_of_name),
        .name_count = name_count,
    };
    list_functions(functions, tree);
    bool *recurs = stacks_find_recursion(&tree->nodes, NULL, name_count);
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        add_side(functions, tree, recurs, side);
    free(recurs);
}

void functions_free(struct functions *functions)
{
    ARRAY_FREE(functions->list);
    free(functions->index_of_name);
    *functions = (struct functions){0};
}
