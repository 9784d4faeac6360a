/* The hottest functions of a zoom, listed in the corner that its graph leaves free. */
#ifndef NCFLAME_TUI_WIDGETS_HOT_LIST_H
#define NCFLAME_TUI_WIDGETS_HOT_LIST_H

#include "query/graphs/hotspots.h"
#include "tui/widgets/flame_pane.h"

/* All zeros is a list that is not shown. */
struct hot_list {
    struct hotspots hotspots;
    const struct graph *graph; /* that they were found in; or NULL */
    struct zoom zoom;
    struct zoom seen_zoom;     /* the pane's at the time */
    const struct blame *blame; /* by which they are ranked; or NULL */
    const struct blame *seen_blame;
    int width;
    int rows; /* that it takes, with its heading; or 0 */
};

/* Makes it as long as the pane has room for. */
void hot_list_fit(struct hot_list *list, const struct flame_pane *pane);
void hot_list_release(struct hot_list *list);

/* The region has the list's rows. It is drawn before the graph. */
void hot_list_draw(const struct hot_list *list, const struct flame_pane *pane,
                   const struct answer *answer, const struct search *search, struct canvas *canvas,
                   struct region region);

/* Puts the pane's cursor on the function in a row. Returns whether there is one. */
bool hot_list_click(const struct hot_list *list, struct flame_pane *pane, int x, int row);

#endif
