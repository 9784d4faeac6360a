/* What `perf record` says when it fails, and what to do about it. */
#ifndef NCFLAME_LOAD_RECORD_FAILURE_H
#define NCFLAME_LOAD_RECORD_FAILURE_H

#include "base/error.h"
#include "load/record_plan.h"

/* `said` is all that perf printed. Whether that is that it could not run the command. */
bool record_failure_is_commands(struct span said);

void record_failure_explain(struct span said, const struct record_options *options,
                            struct error *error);

#endif
