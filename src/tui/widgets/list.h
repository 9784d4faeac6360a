/* A cursor in a list of rows that scrolls. */
#ifndef NCFLAME_TUI_WIDGETS_LIST_H
#define NCFLAME_TUI_WIDGETS_LIST_H

#include <stdbool.h>
#include <stddef.h>

#include "tui/action.h"

struct list {
    size_t count;
    size_t cursor;
    size_t top; /* the first row that is shown */
    size_t height;
};

/* Sets the size, and scrolls as little as keeps the cursor in sight. */
void list_fit(struct list *list, size_t count, int height);

/* These return whether the action is a vertical movement. The second has no cursor to move. */
bool list_move(struct list *list, enum action action);
bool list_scroll(struct list *list, enum action action);

/* Puts the cursor on a row of the window, if there is one there. */
bool list_click(struct list *list, int row);

#endif
