/* What a command line of `perf record` tells, for recordings that tell no more. */
#ifndef NCFLAME_FORMATS_PERF_COMMAND_H
#define NCFLAME_FORMATS_PERF_COMMAND_H

#include "formats/context.h"

/* Keeps the command, and replaces the facts that an earlier one gave. */
void perf_command_read(struct reader_context *context, struct span command);

#endif
