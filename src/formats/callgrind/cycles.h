/* The cycles of a call graph: sets of functions that can all reach each other. */
#ifndef NCFLAME_FORMATS_CALLGRIND_CYCLES_H
#define NCFLAME_FORMATS_CALLGRIND_CYCLES_H

#include "formats/callgrind/graph.h"

struct callgrind_edge {
    uint32_t caller; /* NO_ID for cost that no recorded call explains */
    uint32_t callee;
    uint32_t call; /* in the graph; NO_ID likewise */
    double cost;
};

/*
 * Returns, for each of `count` functions, its cycle's *head*: the member that is called most from
 * outside. One in no cycle is its own. `finished_last` is the order of any depth-first search.
 */
uint32_t *callgrind_find_heads(const struct callgrind_edge *calls, size_t call_count,
                               const uint32_t *finished_last, size_t count);

#endif
