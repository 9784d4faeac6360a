/*
 * From Python 3.12, cProfile sees every thread but keeps one stack for them all. A function then
 * returns under another caller than it started under, and its time is missing from that call, or
 * is given to the wrong one.
 */
#ifndef NCFLAME_FORMATS_CPROFILE_THREADS_H
#define NCFLAME_FORMATS_CPROFILE_THREADS_H

#include "formats/callgrind/graph.h"

/*
 * Moves time among the calls until they explain as much as they can of `totals`, the cumulative
 * time of each function. A function whose time no caller can have spent becomes a root, and time
 * that no callee can have taken goes to calls of `unknown`.
 */
void cprofile_fit_calls(struct callgrind_graph *graph, const uint64_t *totals, uint32_t unknown);

#endif
