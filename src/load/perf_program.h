/* Where perf is. */
#ifndef NCFLAME_LOAD_PERF_PROGRAM_H
#define NCFLAME_LOAD_PERF_PROGRAM_H

#include "base/arena.h"

/* "perf", or a path among `texts`. */
const char *perf_program(struct arena *texts);

#endif
