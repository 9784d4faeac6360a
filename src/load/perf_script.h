/* perf.data as text, by way of `perf script`. */
#ifndef NCFLAME_LOAD_PERF_SCRIPT_H
#define NCFLAME_LOAD_PERF_SCRIPT_H

#include "formats/context.h"
#include "load/source.h"

#define PERF_DATA_HEAD 16

/* Takes over `inner` and `head`, as a filter does. The context must outlive it. */
struct source *source_perf_data(struct source *inner, struct buffer *head,
                                const struct reader_context *context);

/* Explains why perf could not be started, given errno. */
void perf_explain_missing(struct error *error, int reason);

#endif
