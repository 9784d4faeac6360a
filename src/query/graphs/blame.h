/* Charges the cost of libraries and of the kernel to the nearest caller that the user wrote. */
#ifndef NCFLAME_QUERY_GRAPHS_BLAME_H
#define NCFLAME_QUERY_GRAPHS_BLAME_H

#include "query/graphs/graph.h"

enum blame_role {
    BLAME_BEARS,    /* the user's own; or anything else that has no such caller or callee */
    BLAME_PLUMBING, /* a library's, on the way to the user's code */
    BLAME_LIBRARY,  /* called by the user's code, with none beyond it */
};

struct blamed {
    double size;
    struct span library; /* "std::map", if most of the size lies in calls of that; or empty */
};

/* All zeros is that of an analysis without own code, where each function bears its self cost. */
struct blame {
    uint8_t *role;          /* by node of the call tree */
    uint64_t *weight;       /* that it bears, likewise */
    struct blamed *of_name; /* as many as the functions have */
    double moved;           /* the size that is charged to a caller */
};

/* A comparison gets none. */
void blame_build(struct blame *blame, const struct analysis *analysis);
void blame_free(struct blame *blame);

/* Of a node in a graph that is not upward. */
enum blame_role blame_role_of(const struct blame *blame, const struct graph *graph, uint32_t node);

/* What a node bears; without a blame, its self cost. */
double blame_size_of(const struct blame *blame, struct graph *graph, uint32_t node);

#endif
