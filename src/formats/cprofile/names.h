/* Names for Python's functions, which stay the same when a program is moved or edited. */
#ifndef NCFLAME_FORMATS_CPROFILE_NAMES_H
#define NCFLAME_FORMATS_CPROFILE_NAMES_H

#include "formats/callgrind/graph.h"

/* What stands for the file of a function that is written in C. */
#define CPROFILE_NO_FILE "~"

/* Stands for the calls that cProfile has lost of a function. */
#define CPROFILE_UNKNOWN_CALLEE "[unknown callee]"

/* Fills in the graph's `frames`. */
void cprofile_name_functions(struct callgrind_graph *graph, struct reader_context *context);

#endif
