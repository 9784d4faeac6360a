/* A legend drawn on a canvas. */
#ifndef NCFLAME_RENDER_LEGEND_DRAW_H
#define NCFLAME_RENDER_LEGEND_DRAW_H

#include "render/canvas.h"
#include "render/legend.h"

/* The columns that a legend takes if it may take `most`; 0 if it does not fit. */
int legend_width(const struct legend *legend, int most);
void legend_draw(const struct legend *legend, struct pen *pen);

#endif
