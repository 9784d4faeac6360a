/*
 * From Python 3.12, cProfile sees every thread but keeps one stack for them all. A function then
 * returns under another caller than it started under, and its time is missing from that call, or
 * is given to the wrong one.
 */
#ifndef NCFLAME_FORMATS_CPROFILE_THREADS_H
#define NCFLAME_FORMATS_CPROFILE_THREADS_H

#include "formats/callgrind/graph.h"

/* What the file says of a function apart from its callers. */
struct cprofile_total {
    uint64_t cumulative; /* in nanoseconds */
    bool is_recursive;   /* so its calls may add up to more */
};

/*
 * Moves time among the calls until they explain as much as they can of `totals`, which are by
 * function. A function whose time no caller can have spent becomes a root, and time that no callee
 * can have taken goes to calls of `unknown`.
 */
void cprofile_fit_calls(struct callgrind_graph *graph, const struct cprofile_total *totals,
                        uint32_t unknown);

#endif
