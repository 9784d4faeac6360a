/* A cursor, a zoom with its history, and a scroll position in a flame graph. */
#ifndef NCFLAME_TUI_WIDGETS_NAVIGATOR_H
#define NCFLAME_TUI_WIDGETS_NAVIGATOR_H

#include "render/presentation.h"

/* A position by names, which outlasts the graph that it was taken in. */
struct bookmark {
    struct path zoom;
    uint32_t first;
    uint32_t count;
    struct path cursor;
    bool folded; /* it was taken with recursion folded */
};

/* What decides the layout, besides the zoom. */
struct window {
    int width;
    int rows;
    enum order order;
    enum chains chains;
    bool split;
    const struct blame *blame; /* by which libraries are folded; or NULL */
};

/* All zeros is a navigator without a graph. It must stay where it is while it has one. */
struct navigator {
    struct graph plain;
    struct graph folded; /* with recursion folded; made when first needed */
    struct graph *graph; /* one of the two, or NULL */
    struct window window;
    struct layout layout; /* always of `graph`, `zoom` and `window` */

    struct zoom zoom;
    uint32_t cursor; /* a node */
    uint32_t box;    /* that holds the cursor */
    uint32_t scroll;
    ARRAY(uint32_t) visited; /* by node: the child that the cursor last came from, or 0 */

    ARRAY(struct bookmark) history;
    bool revealing; /* the zoom was made to show the cursor, and ends with the next such jump */

    struct bookmark wanted; /* where to be in the next graph */
    bool moved;             /* since `wanted` was taken */
};

/* Takes up the position that it had in the last graph, as nearly as it can. */
void navigator_attach(struct navigator *nav, const struct analysis *analysis,
                      struct graph_kind kind, struct window window);
void navigator_detach(struct navigator *nav);

/* Detaches, and forgets the position and the history too. */
void navigator_reset(struct navigator *nav);

/* While it is detached. */
void navigator_map_names(struct navigator *nav, const struct name_map *map);

void navigator_fit(struct navigator *nav, struct window window);

static inline const struct box *navigator_box(const struct navigator *nav)
{
    return layout_at(&nav->layout, nav->box);
}

static inline bool navigator_zoomed(const struct navigator *nav)
{
    return nav->zoom.node != GRAPH_ROOT || nav->zoom.count > 0;
}

/* Whether the zoom stands for several nodes that only folded recursion makes one. */
bool navigator_needs_folding(struct navigator *nav);

/* The moves return whether there was anywhere to go. */

void navigator_select(struct navigator *nav, uint32_t box);
bool navigator_sideways(struct navigator *nav, bool right);

/* To the child last visited, or else the heaviest. */
bool navigator_outward(struct navigator *nav);

/* To the parent. At the base of a zoom this widens the zoom, if `widen` is set. */
bool navigator_inward(struct navigator *nav, bool widen);

/* Moves the window outward (or for a negative count inward), taking the cursor along. */
void navigator_scroll(struct navigator *nav, int rows);

/* Puts the cursor on any node, zooming as far as is needed to see it. */
void navigator_reveal(struct navigator *nav, uint32_t node);

/* The zoom that shows the cursor's box. */
struct zoom navigator_zoom_of_cursor(const struct navigator *nav);

bool navigator_zoom(struct navigator *nav, struct zoom zoom);
bool navigator_back(struct navigator *nav);

#endif
