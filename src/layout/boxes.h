/* A graph laid out as rows of boxes. The screen, the SVG and the text all draw these. */
#ifndef NCFLAME_LAYOUT_BOXES_H
#define NCFLAME_LAYOUT_BOXES_H

#include "query/graphs/blame.h"

enum order {
    ORDER_WEIGHT, /* the heaviest first, and a frame's own part last */
    ORDER_NAME,   /* bytewise, and a frame's own part first, as flamegraph.pl has it */
};

/* What fills the width: a node, or `count` of its children from the rank `first` on. */
struct zoom {
    uint32_t node;
    uint32_t first;
    uint32_t count; /* 0 for the whole node */
};

static inline bool zoom_equal(struct zoom a, struct zoom b)
{
    return a.node == b.node && a.first == b.first && a.count == b.count;
}

struct layout_rules {
    struct zoom zoom;
    double width; /* in cells or pixels */
    enum order order;
    bool fold_chains;
    uint32_t room;     /* the rows into which chains may unfold again; 0 folds them wholly */
    bool split;        /* a pane for each side; otherwise both sides add up in SIDE_MAIN's pane */
    bool omit_narrow;  /* leave a gap for each narrow frame, instead of a block for them all */
    double narrow;     /* the width under which a frame is narrow */
    uint32_t max_rows; /* 0 for all */

    /* With this, plumbing is folded, and the towers of libraries end at an inlined call that lies
     * beyond `library_rows`; or with `fold_chains`, at any. */
    const struct blame *blame;
    uint32_t library_rows;
};

enum box_kind {
    BOX_FRAME,
    BOX_CHAIN, /* `count` frames from `node` to `last`, each passing its weight to the next */
    BOX_BLOCK, /* `count` consecutive siblings from `node`, each too narrow to draw */
};

/* In the units of analysis_size(). */
struct extent {
    double start;
    double end;
};

struct box {
    enum box_kind kind;
    uint32_t node;
    uint32_t last;  /* the node whose children stand on the box; in a block, `node` */
    uint32_t named; /* the node that it is named after */
    uint32_t count;
    uint32_t row;
    uint32_t parent; /* a box; NO_ID for the first */
    uint32_t first_child;
    uint32_t child_count;
    uint32_t library_row; /* from 1, in a library's tower that the zoom has not entered; or 0 */
    bool is_closed;       /* its children are left out */
    struct costs total;
    struct extent whole[SIDES];
    struct extent own[SIDES]; /* the part that no child covers */
};

struct layout {
    struct layout_rules rules;
    ARRAY(struct box) boxes; /* by row, then from left to right; the first is the zoom */
    uint32_t rows;
    double span; /* the size that fills the width */
};

void layout_free(struct layout *layout);

static inline const struct box *layout_at(const struct layout *layout, uint32_t box)
{
    return &layout->boxes.items[box];
}

/* The cells from `left` up to `right`. */
struct cells {
    int left;
    int right;
};

/* Rounds the two edges and never the width, so that neighbours tile and errors do not add up. */
struct cells layout_cells(const struct layout *layout, struct extent extent);

/* The cells of a box in the pane where it is widest. */
int layout_box_width(const struct layout *layout, uint32_t box);

/* The box that holds `node`, or if none does its nearest ancestor. Sets `exact` to which. */
uint32_t layout_find(const struct layout *layout, const struct graph *graph, uint32_t node,
                     bool *exact);

/* The box on a cell of a pane, or NO_ID. */
uint32_t layout_hit(const struct layout *layout, enum side pane, uint32_t row, int column);

/* What a box stands for: its first frame, all of a block, or the zoom. */
static inline struct costs layout_costs(const struct layout *layout, uint32_t box)
{
    return layout_at(layout, box)->total;
}

/* The siblings that `zoom` shows of its node's children, or else the node itself. */
void zoom_members(const struct graph *graph, struct zoom zoom, uint32_t *first, uint32_t *count);

/* Whether `node` is part of what `zoom` shows. */
bool zoom_contains(const struct graph *graph, struct zoom zoom, uint32_t node);

#endif
