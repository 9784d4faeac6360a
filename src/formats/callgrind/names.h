/* Callgrind's function names: "walk'2'plan'main" is walk, recursing, called by plan from main. */
#ifndef NCFLAME_FORMATS_CALLGRIND_NAMES_H
#define NCFLAME_FORMATS_CALLGRIND_NAMES_H

#include "formats/callgrind/graph.h"

struct callgrind_name {
    uint32_t frame;
    uint32_t base;    /* the name without suffixes, as an id in `parts` */
    uint32_t callers; /* likewise the chain of callers, which may be empty */
};

struct callgrind_names {
    struct callgrind_name *of; /* by function */
    struct strings parts;
    bool has_chains; /* the run used --separate-callers */
};

void callgrind_names_init(struct callgrind_names *names, const struct callgrind_graph *graph,
                          struct reader_context *context);
void callgrind_names_free(struct callgrind_names *names);

/* Whether the names carry callers, and enough of them that each has only one possible stack. */
bool callgrind_chains_are_whole(const struct callgrind_names *names,
                                const struct callgrind_graph *graph);

/* Takes the innermost name off a chain. */
struct span callgrind_take_name(struct span *chain);

/* The path of an object or a source file; empty for "???". */
struct span callgrind_path(struct span text);

/* `object` is a path, "???" or empty. */
uint32_t callgrind_frame(struct reader_context *context, struct span name, struct span object);

#endif
