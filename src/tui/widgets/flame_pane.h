/* A flame graph that can be explored: what the views that show one have in common. */
#ifndef NCFLAME_TUI_WIDGETS_FLAME_PANE_H
#define NCFLAME_TUI_WIDGETS_FLAME_PANE_H

#include "tui/views/view.h"
#include "tui/widgets/navigator.h"

/* All zeros is a pane without a graph. */
struct flame_pane {
    struct navigator nav;
    const struct blame *blame; /* by which heat goes; or NULL */
    bool inverted;
    bool all_lit; /* even in self mode, because all that it shows is self weight */

    /* The walk from the hottest code to the next hottest. It goes on while the cursor stays. */
    struct {
        bool begun;
        const struct graph *graph;
        uint32_t first;
        uint32_t count;
        size_t next_rank;
        uint32_t node;
    } hot;
};

/* That for the part beyond a node. Within a library there is none. */
const struct blame *flame_pane_blame(const struct flame_pane *pane, uint32_t node);

void flame_pane_release(struct flame_pane *pane);

bool flame_pane_act(struct flame_pane *pane, struct scene *scene, enum action action);

/* Selects the box at a position in a region of the pane's size. Returns whether there is one. */
bool flame_pane_click(struct flame_pane *pane, enum side side, int x, int y);

/* If the hottest visible frame is off the screen, starts the cursor there. */
void flame_pane_show_heat(struct flame_pane *pane);

void flame_pane_draw(const struct flame_pane *pane, const struct scene *scene, bool focused,
                     enum side side, struct canvas *canvas, struct region region);

/* Draws the first row alone, wherever the pane is scrolled to. */
void flame_pane_draw_base(const struct flame_pane *pane, const struct scene *scene,
                          struct canvas *canvas, struct region row);

void flame_pane_describe(const struct flame_pane *pane, const struct scene *scene,
                         struct view_status *out);
void flame_pane_trail(const struct flame_pane *pane, struct buffer *out, int columns);

/* The name of the function under the cursor, or NO_ID. */
uint32_t flame_pane_function(const struct flame_pane *pane);

#endif
