/* The functions in a part of a graph, in order of self cost, or with a `blame` of what they bear.
 */
#ifndef NCFLAME_QUERY_GRAPHS_HOTSPOTS_H
#define NCFLAME_QUERY_GRAPHS_HOTSPOTS_H

#include "query/graphs/blame.h"

struct hotspot {
    uint32_t name;
    double size; /* of its self cost in that part */
};

/* The hottest first. All zeros is the empty list. */
struct hotspots {
    struct hotspot *items;
    size_t count;
    size_t capacity;
};

/* Lists up to `most`, of the `count` consecutive nodes from `first` and all beyond them. */
void hotspots_find(struct hotspots *hotspots, struct graph *graph, const struct blame *blame,
                   uint32_t first, uint32_t count, size_t most);

/* Whether the same part has so few stacks that it can be searched between two keys. */
bool hotspots_are_quick(const struct graph *graph, uint32_t first, uint32_t count);

/* The node in the same part where a function has the most self cost; or NO_ID. */
uint32_t hotspot_node(struct graph *graph, const struct blame *blame, uint32_t first,
                      uint32_t count, uint32_t name);

#endif
