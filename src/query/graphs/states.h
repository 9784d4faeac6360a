/* How the time of a graph's node divides into running and the kinds of waiting. */
#ifndef NCFLAME_QUERY_GRAPHS_STATES_H
#define NCFLAME_QUERY_GRAPHS_STATES_H

#include "query/graphs/graph.h"

/* All zeros unless the samples are intervals. */
struct states states_of_node(struct graph *graph, uint32_t node, enum measure measure);

/* The state with the most weight; STATE_NONE if there is none. */
enum run_state states_chief(struct states states);

/* The share of one state in them all. */
double states_share(struct states states, enum run_state state);

#endif
