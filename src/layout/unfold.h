/* Gives the rows that a folded graph leaves free back to its chains. */
#ifndef NCFLAME_LAYOUT_UNFOLD_H
#define NCFLAME_LAYOUT_UNFOLD_H

#include "layout/boxes.h"

/*
 * Marks the nodes that are to start a box, so that no tower outgrows the room of the layout's
 * rules by it. The user's own functions get rows before a library's, and chains that are too narrow
 * to read get none. The caller frees the result.
 */
bool *unfold_find_cuts(const struct layout *layout, const struct graph *graph);

#endif
