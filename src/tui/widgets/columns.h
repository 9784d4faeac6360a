/* The columns of numbers that the function table and the tree share. */
#ifndef NCFLAME_TUI_WIDGETS_COLUMNS_H
#define NCFLAME_TUI_WIDGETS_COLUMNS_H

#include "query/search.h"
#include "render/canvas.h"
#include "tui/answer.h"

struct figures {
    uint32_t name;
    struct costs self;
    struct costs total;
    enum verdict verdict; /* in a comparison, of the measure that is shown */
};

/* Both leave the pen where the name goes. Fewer columns are drawn where it has less room. */
void columns_draw_heading(const struct answer *answer, const struct presentation *show,
                          struct pen *pen);
void columns_draw(const struct answer *answer, const struct presentation *show,
                  const struct figures *figures, struct pen *pen);

/* The measure whose heading is at `x` in a row of this width, or MEASURES. */
enum measure columns_heading_at(const struct answer *answer, const struct presentation *show,
                                int width, int x);

/* Draws a name shortened to fit, and its module against the right edge if there is room. */
void columns_draw_name(const struct analysis *analysis, const struct search *search, uint32_t frame,
                       size_t other_modules, const char *suffix, struct pen *pen);

/* A blank, and then a bar that fills `share` of `width`. */
void columns_draw_bar(struct pen *pen, int width, double share, struct rgb color);

/* Marks a whole row as the cursor's. */
void columns_draw_cursor(const struct analysis *analysis, struct pen row);

#endif
