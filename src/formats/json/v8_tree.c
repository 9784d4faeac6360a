#include "formats/json/v8_tree.h"

/* The module of what is built into the engine. */
#define NATIVE_MODULE "[native]"

/* A prime. Its multiples, modulo any smaller number, hit each value once, and in mixed order. */
#define SHUFFLE UINT64_C(2654435761)

#define LOW_IDS_PER_NODE 16

static struct error *error_of(struct v8_tree *tree)
{
    return &tree->functions.context->error;
}

uint32_t v8_add_node(struct v8_tree *tree, uint32_t parent)
{
    ARRAY_PUSH(tree->nodes, (struct v8_node){.id = NO_ID,
                                             .parent = parent,
                                             .function = NO_FUNCTION,
                                             .first_line = (uint32_t)tree->lines.count,
                                             .stack = NO_ID});
    return (uint32_t)tree->nodes.count - 1;
}

static uint32_t index_of(const struct v8_tree *tree, uint32_t id)
{
    uint32_t index = v8_peek_node(tree, id);
    return index != NO_ID ? index : id_map_get(&tree->of_other_id, 0, id);
}

bool v8_end_node(struct v8_tree *tree, uint32_t index)
{
    uint32_t id = tree->nodes.items[index].id;
    if (id == NO_ID)
        return FAIL(error_of(tree), "a node has no \"id\"");
    if (index_of(tree, id) != NO_ID)
        return FAIL(error_of(tree), "a second node has the id %u", id);
    if (id / LOW_IDS_PER_NODE > tree->nodes.count) {
        id_map_set(&tree->of_other_id, 0, id, index);
        return true;
    }
    while (tree->of_low_id.count <= id)
        ARRAY_PUSH(tree->of_low_id, NO_ID);
    tree->of_low_id.items[id] = index;
    return true;
}

void v8_add_line(struct v8_tree *tree, uint32_t number, uint32_t ticks)
{
    if (ticks == 0)
        return;
    uint64_t before = ARRAY_LAST(tree->nodes).line_count++ ? ARRAY_LAST(tree->lines).ticks : 0;
    ARRAY_PUSH(tree->lines, (struct v8_line){number, NO_ID, before + ticks});
}

bool v8_find_node(struct v8_tree *tree, uint32_t id, uint32_t *index)
{
    *index = index_of(tree, id);
    return *index != NO_ID || FAIL(error_of(tree), "there is no node with the id %u", id);
}

bool v8_follow_link(struct v8_tree *tree, struct v8_link link)
{
    uint32_t other = NO_ID;
    if (!v8_find_node(tree, link.other, &other))
        return false;
    struct v8_node *child = &tree->nodes.items[link.is_child ? other : link.node];
    uint32_t parent = link.is_child ? link.node : other;
    if (child->parent != NO_ID && child->parent != parent)
        return FAIL(error_of(tree), "node %u has two parents", child->id);
    child->parent = parent;
    return true;
}

/* Stacks */

static struct span name_of(const struct v8_tree *tree, const struct v8_node *node)
{
    uint32_t name = node->function.name;
    return name == NO_ID ? SPAN("") : strings_text(&tree->functions.names, name);
}

/* The stack of a node whose parent has one, at a line of its function. */
static uint32_t stack_at(struct v8_tree *tree, const struct v8_node *node, uint32_t line)
{
    struct reader_context *context = tree->functions.context;
    struct script_function function = node->function;
    uint32_t caller = node->parent == NO_ID ? ROOT_STACK : tree->nodes.items[node->parent].stack;
    if (node->parent == NO_ID && span_is(name_of(tree, node), "(root)"))
        return ROOT_STACK;
    if (function.name != NO_ID && function.file == NO_ID && function.line == 0)
        return reader_child(
            context, caller,
            reader_frame(context, name_of(tree, node), SPAN(NATIVE_MODULE), KIND_LIBRARY));
    uint32_t frame = script_frame(&tree->functions, function);
    function.line = line;
    return reader_child_at(context, caller, frame, script_location(&tree->functions, function));
}

static bool make_stack(struct v8_tree *tree, uint32_t index)
{
    struct v8_node *nodes = tree->nodes.items;
    tree->path.count = 0;
    for (; index != NO_ID && nodes[index].stack == NO_ID; index = nodes[index].parent) {
        if (tree->path.count == tree->nodes.count)
            return FAIL(error_of(tree), "node %u is among its own children", nodes[index].id);
        ARRAY_PUSH(tree->path, index);
    }
    uint32_t depth = index == NO_ID ? 0 : nodes[index].depth;
    while (tree->path.count) {
        struct v8_node *node = &nodes[tree->path.items[--tree->path.count]];
        node->stack = stack_at(tree, node, node->function.line);
        depth += node->stack != ROOT_STACK;
        node->depth = depth;
    }
    return reader_check_depth(tree->functions.context, depth);
}

/* V8 counts the samples of each line, but does not say which they were. So they are dealt out. */
static struct v8_line *deal_line(struct v8_tree *tree, struct v8_node *node)
{
    struct v8_line *low = &tree->lines.items[node->first_line];
    struct v8_line *high = low + node->line_count - 1;
    uint64_t tick = node->samples++ * SHUFFLE % high->ticks;
    while (low < high) {
        struct v8_line *middle = low + (high - low) / 2;
        if (middle->ticks > tick)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool v8_sample_stack(struct v8_tree *tree, uint32_t index, uint32_t *stack)
{
    struct v8_node *node = &tree->nodes.items[index];
    if (node->stack == NO_ID && !make_stack(tree, index))
        return false;
    *stack = node->stack;
    if (*stack == ROOT_STACK) {
        *stack = script_empty_stack(&tree->functions, ROOT_STACK);
    } else if (node->line_count && reader_keeps_lines(tree->functions.context)) {
        struct v8_line *line = deal_line(tree, node);
        if (line->stack == NO_ID)
            line->stack = stack_at(tree, node, line->number);
        *stack = line->stack;
    }
    return true;
}

void v8_tree_free(struct v8_tree *tree)
{
    script_functions_free(&tree->functions);
    ARRAY_FREE(tree->nodes);
    ARRAY_FREE(tree->lines);
    ARRAY_FREE(tree->links);
    ARRAY_FREE(tree->of_low_id);
    id_map_free(&tree->of_other_id);
    ARRAY_FREE(tree->path);
}
