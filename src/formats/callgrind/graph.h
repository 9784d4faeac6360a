/* The call graph of a Callgrind or cProfile file, and the stacks that are inferred from it. */
#ifndef NCFLAME_FORMATS_CALLGRIND_GRAPH_H
#define NCFLAME_FORMATS_CALLGRIND_GRAPH_H

#include "base/id_map.h"
#include "formats/context.h"

/* All five tell functions apart. The first three are ids in the graph's `texts`. */
struct callgrind_key {
    uint32_t name; /* with its suffixes for recursion and callers */
    uint32_t file;
    uint32_t object;
    uint32_t thread; /* or NO_ID */
    uint32_t line;   /* of its definition, in cProfile; otherwise 0 */
};

struct callgrind_function {
    struct callgrind_key key;
    bool described;       /* by an "fn=" line, rather than only named in a call */
    bool has_all_callers; /* for certain, so it is no root unless nothing calls it */
    bool lacks_callers;   /* for certain, so it is a root with whatever no call explains */
};

struct callgrind_call {
    uint32_t caller;
    uint32_t callee;
};

/* A line at which a function has cost of its own, or makes a call. */
struct callgrind_site {
    uint32_t function;
    uint32_t call; /* or NO_ID */
    uint32_t location;
};

/* Missing items are zero. */
typedef ARRAY(uint64_t) cost_list;

struct callgrind_event {
    uint16_t series;
    cost_list self;      /* by function */
    cost_list inclusive; /* by call */
    cost_list at_site;   /* by site */
    uint64_t negatives;  /* costs that were taken for zero */
};

/* All zeros is the empty graph. */
struct callgrind_graph {
    struct strings texts;
    ARRAY(struct callgrind_function) functions;
    struct hash_index function_index;
    ARRAY(struct callgrind_call) calls;
    struct id_map call_index;
    ARRAY(struct callgrind_site) sites; /* none unless lines are kept */
    struct hash_index site_index;
    ARRAY(struct callgrind_event) events;
    ARRAY(uint32_t) frames; /* by function; empty if the names are Callgrind's, with suffixes */
};

void callgrind_graph_free(struct callgrind_graph *graph);

/* Find or add. */
uint32_t callgrind_function(struct callgrind_graph *graph, struct callgrind_key key);
uint32_t callgrind_call(struct callgrind_graph *graph, uint32_t caller, uint32_t callee);
uint32_t callgrind_site(struct callgrind_graph *graph, struct callgrind_site site);

/* Adds a cost to the site's call or function, and to the site itself unless its `id` is NO_ID. */
void callgrind_charge(struct callgrind_event *event, struct callgrind_site site, uint32_t id,
                      uint64_t cost);

static inline uint64_t cost_at(const cost_list *costs, uint32_t index)
{
    return index < costs->count ? costs->items[index] : 0;
}

/*
 * Some writers leave out the file or object of a callee. Points each call of a function that is
 * never described at one of the same name that is.
 */
void callgrind_link_calls(struct callgrind_graph *graph);

/* Adds samples for every event. doc/callgrind.md explains the method. */
bool callgrind_add_stacks(const struct callgrind_graph *graph, struct reader_context *context);

#endif
