/* The changes of a comparison, each at the frame that explains it. */
#ifndef NCFLAME_QUERY_COMPARE_CHANGES_H
#define NCFLAME_QUERY_COMPARE_CHANGES_H

#include "query/graphs/graph.h"
#include "query/lines/line_table.h"

/* The costs of a node that a change is in. */
enum change_part {
    CHANGE_OF_TOTAL,
    CHANGE_OF_SELF,
    CHANGE_OF_SMALL_CALLEES,
};

struct change {
    uint32_t node;   /* of the call tree: where most of it is */
    uint32_t places; /* the frames that it is spread over */
    double share;    /* of the base total; negative for shrinkage */
    double at_node;  /* the part of it that lies there */
    enum change_part part;
    bool in_library;
    enum verdict verdict;

    /* For the first few changes of runs in pairs: where in the user's code it is. */
    uint32_t own_name; /* of the function, or of its nearest such caller; or ROOT_NAME */
    struct source_line line;
};

/* The largest first, where one in a library counts half. All zeros is the empty list. */
struct changes {
    struct change *items;
    size_t count;
    size_t capacity;
};

void changes_find(struct changes *changes, const struct analysis *analysis);

static inline enum measure change_measure(const struct change *change)
{
    return change->part == CHANGE_OF_SELF ? MEASURE_SELF : MEASURE_TOTAL;
}

/* Whether no one frame of a top-down graph shows the bulk of it. */
bool change_is_spread(const struct change *change);

/* The share that a view shows for it: at its node or, if it is spread, for its function. */
double change_shown_share(const struct change *change, const struct analysis *analysis);

/* The node of a whole graph, top-down or bottom-up, that shows a change; or NO_ID. */
uint32_t change_in_graph(const struct change *change, struct graph *graph);

#endif
