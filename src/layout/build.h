/* Lays a graph out as boxes. */
#ifndef NCFLAME_LAYOUT_BUILD_H
#define NCFLAME_LAYOUT_BUILD_H

#include "layout/boxes.h"

/* Replaces what `layout` holds; it may be all zeros. */
void layout_build(struct layout *layout, struct graph *graph, struct layout_rules rules);

#endif
