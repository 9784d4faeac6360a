/* perf.data as text, by way of `perf script`. */
#ifndef NCFLAME_LOAD_PERF_SCRIPT_H
#define NCFLAME_LOAD_PERF_SCRIPT_H

#include "load/source.h"

#define PERF_DATA_MAGIC "PERFILE2"
#define PERF_DATA_HEAD 16

/*
 * Takes over `inner` and `head`, as a filter does. `path` names the same bytes as a regular file
 * that perf can open itself, or is NULL.
 */
struct source *source_perf_data(struct source *inner, struct buffer *head, const char *path);

/* Explains why perf could not be started, given errno. */
void perf_explain_missing(struct error *error, int reason);

#endif
