/* The nodes of a graph in order of self cost. */
#ifndef NCFLAME_QUERY_HOTSPOTS_H
#define NCFLAME_QUERY_HOTSPOTS_H

#include "query/graph.h"

/*
 * The node with the most self cost, or for a `rank` above 0 a later one, among the `count`
 * consecutive nodes from `first` and all beyond them. NO_ID when there are no more.
 */
uint32_t hotspot_find(struct graph *graph, uint32_t first, uint32_t count, size_t rank);

#endif
