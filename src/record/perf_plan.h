/* How perf is asked to record, where ncflame cannot sample by itself. */
#ifndef NCFLAME_RECORD_PERF_PLAN_H
#define NCFLAME_RECORD_PERF_PLAN_H

#include "base/arena.h"
#include "record/options.h"

struct perf_plan {
    struct arguments arguments; /* perf's, ending with NULL */
    const char *choice;         /* what ncflame chose that the user should know; or NULL */
    bool copies_stacks;
    struct arena texts;
};

/* `unwinds` says that ncflame itself will read the recording. */
void perf_plan_make(struct perf_plan *plan, const struct record_options *options, bool unwinds);
void perf_plan_free(struct perf_plan *plan);

#endif
