#include "tui/widgets/list.h"

#include "base/memory.h"

enum {
    WHEEL_ROWS = 3
};

static size_t last_top(const struct list *list)
{
    return list->count > list->height ? list->count - list->height : 0;
}

void list_fit(struct list *list, size_t count, int height)
{
    list->count = count;
    list->height = (size_t)MAX(height, 1);
    list->cursor = count ? MIN(list->cursor, count - 1) : 0;
    if (list->cursor >= list->top + list->height)
        list->top = list->cursor + 1 - list->height;
    list->top = MIN(MIN(list->top, list->cursor), last_top(list));
}

/* How many rows an action goes down; 0 if it is no vertical movement. */
static ptrdiff_t distance(const struct list *list, enum action action)
{
    ptrdiff_t page = MAX((ptrdiff_t)list->height - 1, 1);
    switch (action) {
    case ACTION_UP:
        return -1;
    case ACTION_DOWN:
        return 1;
    case ACTION_SCROLL_UP:
        return -WHEEL_ROWS;
    case ACTION_SCROLL_DOWN:
        return WHEEL_ROWS;
    case ACTION_PAGE_UP:
        return -page;
    case ACTION_PAGE_DOWN:
        return page;
    case ACTION_TOP:
        return -(ptrdiff_t)list->count - 1;
    case ACTION_BOTTOM:
        return (ptrdiff_t)list->count + 1;
    default:
        return 0;
    }
}

static size_t shifted(size_t row, ptrdiff_t rows, size_t most)
{
    return (size_t)CLAMP((ptrdiff_t)row + rows, 0, (ptrdiff_t)most);
}

bool list_move(struct list *list, enum action action)
{
    ptrdiff_t rows = distance(list, action);
    if (action != ACTION_UP && action != ACTION_DOWN)
        list->top = shifted(list->top, rows, last_top(list));
    list->cursor = shifted(list->cursor, rows, list->count);
    list_fit(list, list->count, (int)list->height);
    return rows != 0;
}

bool list_scroll(struct list *list, enum action action)
{
    ptrdiff_t rows = distance(list, action);
    list->cursor = list->top = shifted(list->top, rows, last_top(list));
    return rows != 0;
}

bool list_click(struct list *list, int row)
{
    bool hit = row >= 0 && (size_t)row < list->height && list->top + (size_t)row < list->count;
    if (hit)
        list->cursor = list->top + (size_t)row;
    return hit;
}
