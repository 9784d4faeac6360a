#include "tui/widgets/outline.h"

static uint32_t path_under(struct outline *outline, uint32_t parent, uint32_t node)
{
    uint32_t path = stacks_child(&outline->paths, parent, graph_at(&outline->graph, node)->name);
    if (path == outline->open.count)
        ARRAY_PUSH(outline->open, false);
    return path;
}

/* Reversed, because rows wait on a stack. */
static int compare_names(const void *left, const void *right, void *graph)
{
    return span_compare(graph_name(graph, ((const struct outline_row *)right)->node),
                        graph_name(graph, ((const struct outline_row *)left)->node));
}

static void list_rows(struct outline *outline, double least_opened)
{
    ARRAY(struct outline_row) waiting = {0};
    ARRAY_PUSH(waiting, (struct outline_row){GRAPH_ROOT, ROOT_STACK, false});
    outline->rows.count = 0;
    while (waiting.count) {
        struct outline_row row = waiting.items[--waiting.count];
        outline->open.items[row.path] |=
            least_opened > 0 && graph_at(&outline->graph, row.node)->size >= least_opened;
        row.open = outline->open.items[row.path];
        ARRAY_PUSH(outline->rows, row);
        if (!row.open)
            continue;
        const struct graph_node *node = graph_open(&outline->graph, row.node);
        for (uint32_t i = node->child_count; i-- > 0;) {
            uint32_t child = node->first_child + i;
            ARRAY_PUSH(waiting,
                       (struct outline_row){child, path_under(outline, row.path, child), false});
        }
        if (outline->order == ORDER_NAME)
            qsort_r(waiting.items + waiting.count - node->child_count, node->child_count,
                    sizeof row, compare_names, &outline->graph);
    }
    ARRAY_FREE(waiting);
}

static void find_cursor(struct outline *outline)
{
    uint32_t *row_of = allocate(outline->open.count, sizeof *row_of);
    for (size_t i = 0; i < outline->rows.count; i++)
        row_of[outline->rows.items[i].path] = (uint32_t)i;
    uint32_t path = outline->cursor;
    while (path != ROOT_STACK && row_of[path] == 0)
        path = stacks_at(&outline->paths, path)->parent;
    outline->list.cursor = row_of[path];
    list_fit(&outline->list, outline->rows.count, (int)outline->list.height);
    free(row_of);
}

/* Makes the rows again, keeping the cursor on its path or else on the nearest that is left. */
static void refresh(struct outline *outline)
{
    list_rows(outline, 0);
    find_cursor(outline);
}

void outline_open_all(struct outline *outline, double least)
{
    list_rows(outline, least);
    find_cursor(outline);
}

void outline_attach(struct outline *outline, const struct analysis *analysis,
                    struct graph_kind kind)
{
    graph_init(&outline->graph, analysis, kind);
    if (outline->open.count == 0) {
        stacks_init(&outline->paths);
        ARRAY_PUSH(outline->open, true);
    }
    refresh(outline);
}

void outline_detach(struct outline *outline)
{
    graph_free(&outline->graph);
    ARRAY_FREE(outline->rows);
}

void outline_reset(struct outline *outline)
{
    outline_detach(outline);
    stacks_free(&outline->paths);
    ARRAY_FREE(outline->open);
    outline->cursor = ROOT_STACK;
}

/* Marks the paths that hold something: the open ones, the cursor, and the ways to them. */
static bool *find_needed_paths(const struct outline *outline)
{
    bool *needed = allocate(outline->open.count, sizeof *needed);
    needed[outline->cursor] = true;
    for (uint32_t id = stacks_count(&outline->paths) - 1; id > ROOT_STACK; id--) {
        needed[id] |= outline->open.items[id];
        needed[stacks_at(&outline->paths, id)->parent] |= needed[id];
    }
    return needed;
}

void outline_map_names(struct outline *outline, const struct name_map *map)
{
    if (outline->open.count == 0)
        return;
    bool *needed = find_needed_paths(outline);
    uint32_t *new_id = allocate(outline->open.count, sizeof *new_id);
    struct stacks old = outline->paths;
    stacks_init(&outline->paths);
    for (uint32_t id = ROOT_STACK + 1; id < stacks_count(&old); id++) {
        if (!needed[id])
            continue;
        struct stack_node path = *stacks_at(&old, id);
        name_map_apply(map, &path.label);
        new_id[id] = stacks_child(&outline->paths, new_id[path.parent], path.label);
        outline->open.items[new_id[id]] = outline->open.items[id];
    }
    outline->open.count = stacks_count(&outline->paths);
    outline->cursor = new_id[outline->cursor];
    stacks_free(&old);
    free(new_id);
    free(needed);
}

void outline_follow_list(struct outline *outline)
{
    outline->cursor = outline_current(outline).path;
}

void outline_set_open(struct outline *outline, bool open)
{
    outline->open.items[outline_current(outline).path] = open;
    refresh(outline);
}

void outline_reveal(struct outline *outline, uint32_t node)
{
    ARRAY(uint32_t) way = {0};
    for (; node != GRAPH_ROOT; node = graph_at(&outline->graph, node)->parent)
        ARRAY_PUSH(way, node);
    outline->cursor = ROOT_STACK;
    while (way.count) {
        outline->open.items[outline->cursor] = true;
        outline->cursor = path_under(outline, outline->cursor, way.items[--way.count]);
    }
    ARRAY_FREE(way);
    refresh(outline);
}
