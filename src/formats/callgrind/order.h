/* One event's call graph without its cycles. */
#ifndef NCFLAME_FORMATS_CALLGRIND_ORDER_H
#define NCFLAME_FORMATS_CALLGRIND_ORDER_H

#include "formats/callgrind/cycles.h"

struct callgrind_node {
    size_t first; /* its callers in `edges`, heaviest first; there is at least one */
    size_t count;
    double cost;    /* of those calls together */
    uint32_t depth; /* of its longest stack */
};

struct callgrind_order {
    ARRAY(struct callgrind_edge) edges;
    struct callgrind_node *nodes; /* by function */
    uint32_t *callers_first;      /* every function, each after all its callers */
    uint32_t depth;               /* the greatest of any node */
};

void callgrind_order_init(struct callgrind_order *order, const struct callgrind_graph *graph,
                          const struct callgrind_event *event);
void callgrind_order_free(struct callgrind_order *order);

#endif
