/* The frames of a picture as a flat list, each after the one that it stands on. */
#ifndef NCFLAME_LAYOUT_FLAT_BOXES_H
#define NCFLAME_LAYOUT_FLAT_BOXES_H

#include "layout/boxes.h"

struct flat_box {
    uint32_t frame;
    uint32_t row;
    uint32_t repeats;      /* as in a graph's node */
    uint32_t folded;       /* frames before this one that share its row */
    uint32_t first_folded; /* where `folded_frames` lists them, the nearest first */
    struct extent whole;
    struct extent own; /* may be empty although there is self cost */
    struct costs total;
    struct costs self;
    enum run_state state[MEASURES]; /* the chief one */
    double omitted;                 /* the size of its children that are too narrow to be listed */
};

/* In depth-first order, from left to right. All zeros is the empty list. */
struct flat_boxes {
    struct flat_box *items;
    size_t count;
    size_t capacity;
    uint32_t rows;
    ARRAY(uint32_t) folded_frames;
};

void flat_boxes_free(struct flat_boxes *boxes);

/* `layout` must omit narrow frames. */
void flat_boxes_of_layout(struct flat_boxes *boxes, const struct layout *layout,
                          struct graph *graph);

/*
 * A flame chart: the samples in input order, with only neighbours merged. The profile must have
 * kept their order. Frames smaller than `least` are left out.
 */
void flat_boxes_in_order(struct flat_boxes *boxes, const struct analysis *analysis, double least);

#endif
