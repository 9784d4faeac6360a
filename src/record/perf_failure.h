/* What `perf record` says when it fails, and what to do about it. */
#ifndef NCFLAME_RECORD_PERF_FAILURE_H
#define NCFLAME_RECORD_PERF_FAILURE_H

#include "base/error.h"
#include "record/options.h"

/* `said` is all that perf printed. Whether that is that it could not run the command. */
bool perf_failure_is_commands(struct span said);

void perf_failure_explain(struct span said, const struct record_options *options,
                          struct error *error);

#endif
