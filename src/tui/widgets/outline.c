#include "tui/widgets/outline.h"

static uint32_t place_under(struct outline *outline, uint32_t parent, uint32_t node)
{
    uint32_t place = stacks_child(&outline->places, parent, graph_at(&outline->graph, node)->name);
    if (place == outline->open.count)
        ARRAY_PUSH(outline->open, false);
    return place;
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
        outline->open.items[row.place] |=
            least_opened > 0 && graph_at(&outline->graph, row.node)->size >= least_opened;
        row.open = outline->open.items[row.place];
        ARRAY_PUSH(outline->rows, row);
        if (!row.open)
            continue;
        const struct graph_node *node = graph_open(&outline->graph, row.node);
        for (uint32_t i = node->child_count; i-- > 0;) {
            uint32_t child = node->first_child + i;
            ARRAY_PUSH(waiting,
                       (struct outline_row){child, place_under(outline, row.place, child), false});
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
        row_of[outline->rows.items[i].place] = (uint32_t)i;
    uint32_t place = outline->cursor;
    while (place != ROOT_STACK && row_of[place] == 0)
        place = stacks_at(&outline->places, place)->parent;
    outline->list.cursor = row_of[place];
    list_fit(&outline->list, outline->rows.count, (int)outline->list.height);
    free(row_of);
}

void outline_refresh(struct outline *outline)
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
        stacks_init(&outline->places);
        ARRAY_PUSH(outline->open, true);
    }
    outline_refresh(outline);
}

void outline_detach(struct outline *outline)
{
    graph_free(&outline->graph);
    ARRAY_FREE(outline->rows);
}

void outline_reset(struct outline *outline)
{
    outline_detach(outline);
    stacks_free(&outline->places);
    ARRAY_FREE(outline->open);
    outline->cursor = ROOT_STACK;
}

void outline_follow_list(struct outline *outline)
{
    outline->cursor = outline_current(outline).place;
}

void outline_set_open(struct outline *outline, bool open)
{
    outline->open.items[outline_current(outline).place] = open;
    outline_refresh(outline);
}

void outline_reveal(struct outline *outline, uint32_t node)
{
    ARRAY(uint32_t) way = {0};
    for (; node != GRAPH_ROOT; node = graph_at(&outline->graph, node)->parent)
        ARRAY_PUSH(way, node);
    outline->cursor = ROOT_STACK;
    while (way.count) {
        outline->open.items[outline->cursor] = true;
        outline->cursor = place_under(outline, outline->cursor, way.items[--way.count]);
    }
    ARRAY_FREE(way);
    outline_refresh(outline);
}
