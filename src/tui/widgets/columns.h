/* The columns of numbers that the function table and the tree share. */
#ifndef NCFLAME_TUI_WIDGETS_COLUMNS_H
#define NCFLAME_TUI_WIDGETS_COLUMNS_H

#include "render/canvas.h"
#include "tui/scene.h"

struct figures {
    uint32_t name;
    struct costs self;
    struct costs total;
    enum verdict verdict; /* in a comparison, of the measure that is shown */
};

/* Both leave the pen where the name goes. Fewer columns are drawn where it has less room. */
void columns_draw_heading(const struct scene *scene, struct pen *pen);
void columns_draw(const struct scene *scene, const struct figures *figures, struct pen *pen);

/* The measure whose heading is at `x` in a row of this width, or MEASURES. */
enum measure columns_heading_at(const struct scene *scene, int width, int x);

/* Draws a name shortened to fit, and its module against the right edge if there is room. */
void columns_draw_name(const struct scene *scene, uint32_t frame, size_t other_modules,
                       const char *suffix, struct pen *pen);

/* A blank, and then a bar that fills `share` of `width`. */
void columns_draw_bar(struct pen *pen, int width, double share, struct rgb color);

/* Marks a whole row as the cursor's. */
void columns_draw_cursor(const struct scene *scene, struct pen row);

#endif
