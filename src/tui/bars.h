/* The rows above and below a view. */
#ifndef NCFLAME_TUI_BARS_H
#define NCFLAME_TUI_BARS_H

#include "tui/browser.h"

#define BOTTOM_ROWS 2
#define BAR_SEPARATOR " · "

/* The top bar, and a row each for any comparison, zoom and filters, and search. */
int bars_top_rows(const struct browser *browser);
void bars_draw_top(const struct browser *browser, const struct view_status *status,
                   struct canvas *canvas);

/* The top bar alone. */
void bars_draw_title(const struct browser *browser, struct pen pen);

/* The view whose tab is in this column, or else the present one. */
enum view_id bars_tab_at(const struct browser *browser, int x);

/* The detail line, and the line for hints, messages and prompts. */
struct caret bars_draw_bottom(const struct browser *browser, const struct view_status *status,
                              struct canvas *canvas);

/* Appends what the search matches, as fully as `columns` allows: "23.4% of all, 2 functions". */
void bars_append_matched(struct buffer *out, const struct scene *scene,
                         const struct view_status *status, int columns);

#endif
