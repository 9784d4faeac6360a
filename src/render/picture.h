/* Boxes drawn on a canvas. */
#ifndef NCFLAME_RENDER_PICTURE_H
#define NCFLAME_RENDER_PICTURE_H

#include "layout/boxes.h"
#include "query/search.h"
#include "render/canvas.h"
#include "render/palette.h"

struct picture {
    struct graph *graph;
    const struct layout *layout;
    const struct palette *palette;
    const struct search *search;
    const struct search *changed; /* in a comparison: what shrank, and what grew */
    bool inverted;                /* the root at the top */
    bool self;                    /* only each frame's own part is lit */
    uint32_t scroll;              /* the first row that is shown */
    uint32_t selected;            /* a box, or NO_ID */
    uint32_t cursor;              /* the node within it */
};

/* Draws one pane. The region is as wide as the layout. */
void picture_draw(const struct picture *picture, enum side pane, struct canvas *canvas,
                  struct region region);

#endif
