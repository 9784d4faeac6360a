/*
 * Takes the output of `perf record` on a thread of its own. perf loses samples whenever it has to
 * wait, as it would while debug information is read or a query runs.
 */
#ifndef NCFLAME_RECORD_RELAY_H
#define NCFLAME_RECORD_RELAY_H

#include "load/source.h"
#include "symbols/file_copies.h"

/* Reads `fd`, and closes it in the end. NULL if no thread can be started. */
struct source *source_relay(int fd, struct file_copies *copies);

#endif
