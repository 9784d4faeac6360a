#include "query/functions.h"

static struct function *function_at(const struct functions *functions, const struct calltree *tree,
                                    uint32_t node)
{
    return &functions->list.items[functions->index_of_name[calltree_at(tree, node)->label] - 1];
}

static void add_self_costs(struct functions *functions, const struct calltree *tree)
{
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(tree); node++) {
        uint32_t name = calltree_at(tree, node)->label;
        if (!functions->index_of_name[name]) {
            ARRAY_PUSH(functions->list,
                       (struct function){.name = name, .frame = tree->frames.items[node]});
            functions->index_of_name[name] = (uint32_t)functions->list.count;
        }
        struct costs self = calltree_self(tree, node);
        if (costs_any(self))
            costs_add(&function_at(functions, tree, node)->self, self);
    }
}

/* Walks depth first, counting only the outermost node of each name on the path. */
static void add_total_costs(struct functions *functions, const struct calltree *tree)
{
    uint32_t *on_path = allocate(functions->name_count, sizeof *on_path);
    uint32_t node = calltree_at(tree, ROOT_STACK)->first_child;
    while (node != ROOT_STACK) {
        const struct stack_node *at = calltree_at(tree, node);
        if (on_path[at->label]++ == 0)
            costs_add(&function_at(functions, tree, node)->total, calltree_total(tree, node));
        if (at->first_child != ROOT_STACK) {
            node = at->first_child;
            continue;
        }
        for (; node != ROOT_STACK; node = at->parent) {
            at = calltree_at(tree, node);
            on_path[at->label]--;
            if (at->next_sibling != ROOT_STACK) {
                node = at->next_sibling;
                break;
            }
        }
    }
    free(on_path);
}

void functions_build(struct functions *functions, const struct calltree *tree,
                     const struct frames *frames)
{
    uint32_t name_count = strings_count(&frames->names);
    *functions = (struct functions){
        .index_of_name = allocate(name_count, sizeof *functions->index_of_name),
        .name_count = name_count,
    };
    add_self_costs(functions, tree);
    add_total_costs(functions, tree);
}

void functions_free(struct functions *functions)
{
    ARRAY_FREE(functions->list);
    free(functions->index_of_name);
    *functions = (struct functions){0};
}
