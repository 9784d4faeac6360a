/* The text on a box. */
#ifndef NCFLAME_LAYOUT_LABEL_H
#define NCFLAME_LAYOUT_LABEL_H

#include "layout/boxes.h"

/*
 * Appends at most `columns` of text: as much of the box's name as fits, then `figure` if there is
 * room to spare. A chain is named after `featured`, one of its frames, before any other.
 * Returns whether the name fitted without being cut.
 */
bool label_box(struct buffer *out, const struct graph *graph, const struct box *box,
               uint32_t featured, const char *figure, int columns);

/* Appends the name of an open node, shortened to `columns`, with any folded recursion: "f ×9". */
void label_node(struct buffer *out, const struct graph *graph, uint32_t node, int columns);

#endif
