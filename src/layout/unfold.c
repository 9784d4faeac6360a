#include "layout/unfold.h"

/* In cells. A narrower chain would only unfold into names that cannot be read. */
#define READABLE_WIDTH 10

/* What a cut is good for, the best first. */
enum benefit {
    NAMES_OWN,     /* one more of the user's functions */
    SEPARATES_OWN, /* from a library's */
    NAMES_OTHER,
};

struct cut {
    enum benefit benefit;
    double size;
    uint32_t distance; /* from the end of the chain where the cost is */
    uint32_t box;
    uint32_t node;
};

struct cuts {
    struct cut *items;
    size_t count;
    size_t capacity;
};

/* By box. */
struct tower {
    uint32_t rows;   /* its own */
    uint32_t beyond; /* of the tallest tower on it */
};

static void list_cuts(struct cuts *cuts, const struct layout *layout, const struct graph *graph,
                      uint32_t id)
{
    const struct box *box = layout_at(layout, id);
    uint32_t node = box->node;
    bool has_own = false;
    for (uint32_t i = 1; i < box->count; i++) {
        bool after_own = graph_is_own(graph, node);
        has_own = has_own || after_own;
        bool after_plumbing = blame_role_of(layout->rules.blame, graph, node) == BLAME_PLUMBING;
        node = graph_at(graph, node)->first_child;
        bool own = graph_is_own(graph, node) ||
                   blame_role_of(layout->rules.blame, graph, node) == BLAME_PLUMBING;
        if (after_plumbing)
            continue;
        enum benefit benefit = own || after_own ? SEPARATES_OWN : NAMES_OTHER;
        ARRAY_PUSH(*cuts, (struct cut){own && has_own ? NAMES_OWN : benefit,
                                       graph_at(graph, box->node)->size,
                                       graph->kind.upward ? i : box->count - i, id, node});
    }
}

static int compare_cuts(const void *left, const void *right)
{
    const struct cut *a = left;
    const struct cut *b = right;
    int order = COMPARE(a->benefit, b->benefit);
    order = order ? order : COMPARE(a->distance, b->distance);
    order = order ? order : COMPARE(b->size, a->size);
    return order ? order : COMPARE(a->box, b->box);
}

static void raise_parent(struct tower *towers, uint32_t box, uint32_t parent)
{
    towers[parent].beyond = MAX(towers[parent].beyond, towers[box].rows + towers[box].beyond);
}

/* Adds a row to a box, unless a tower through it would then be too tall. */
static bool add_row(struct tower *towers, const struct layout *layout, uint32_t box)
{
    uint32_t room = layout->rules.room;
    uint32_t height = towers[box].beyond;
    for (uint32_t at = box; at != NO_ID && height < room; at = layout_at(layout, at)->parent)
        height += towers[at].rows;
    if (height >= room)
        return false;
    towers[box].rows++;
    for (; box != 0; box = layout_at(layout, box)->parent)
        raise_parent(towers, box, layout_at(layout, box)->parent);
    return true;
}

bool *unfold_find_cuts(const struct layout *layout, const struct graph *graph)
{
    bool *starts = allocate(graph->nodes.count, sizeof *starts);
    struct tower *towers = allocate(layout->boxes.count, sizeof *towers);
    struct cuts cuts = {0};
    for (uint32_t id = (uint32_t)layout->boxes.count; id-- > 0;) {
        const struct box *box = layout_at(layout, id);
        starts[box->node] = true;
        towers[id].rows = 1;
        if (id > 0)
            raise_parent(towers, id, box->parent);
        if (box->kind == BOX_CHAIN && !box->library_row &&
            box->row + towers[id].beyond < layout->rules.room &&
            layout_box_width(layout, id) >= READABLE_WIDTH)
            list_cuts(&cuts, layout, graph, id);
    }
    ARRAY_SORT(cuts, compare_cuts);
    for (size_t i = 0; i < cuts.count; i++)
        starts[cuts.items[i].node] = add_row(towers, layout, cuts.items[i].box);
    ARRAY_FREE(cuts);
    free(towers);
    return starts;
}
