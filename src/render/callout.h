/* Names written in the free rows above a graph, for boxes that matter but are too narrow to read.
 */
#ifndef NCFLAME_RENDER_CALLOUT_H
#define NCFLAME_RENDER_CALLOUT_H

#include "render/canvas.h"

struct callout {
    int x; /* a cell of the box, within the region */
    int y;
    struct span text;
    struct style line;
    bool leftward; /* the text goes to the left if it can, however long the line gets */
};

/*
 * Draws a line from the box into the empty cells beyond it, and the text at its end. `direction`
 * is -1 where towers grow up and 1 where they hang down. Returns whether there was room.
 */
bool callout_draw(struct canvas *canvas, struct region region, int direction,
                  struct callout callout);

#endif
