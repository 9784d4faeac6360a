/* How perf is asked to record: what the user chose, and what ncflame chooses for the rest. */
#ifndef NCFLAME_RECORD_PERF_PLAN_H
#define NCFLAME_RECORD_PERF_PLAN_H

#include "base/arena.h"
#include "base/child.h"

/* Strings are borrowed, and NULL is the default. */
struct record_options {
    const char *const *command; /* ends with NULL */
    const char *pids;
    const char *frequency;
    const char *period;
    struct arguments events;
    const char *call_graph;
    double duration; /* in seconds; 0 for no end */
    bool all_cpus;
    bool off_cpu;
};

/* What --call-graph auto tries, in turn, while perf refuses to start. */
enum record_method {
    METHOD_DWARF,
    METHOD_DWARF_SMALL, /* with the buffer that any user gets */
    METHOD_FRAME_POINTERS,
};

struct perf_plan {
    struct arguments arguments; /* perf's, ending with NULL */
    const char *choice;         /* what ncflame chose that the user should know; or NULL */
    enum record_method method;
    bool is_go;
    bool predates_bpf;   /* perf is older than 5.1 */
    bool without_wakers; /* their tracepoint cannot be had */
    struct arena texts;
};

/* `unwinds` says that ncflame itself will read the recording. */
void perf_plan_make(struct perf_plan *plan, const struct record_options *options, bool unwinds);

/* Changes the plan to one that asks less, given perf's complaint. False if there is none. */
bool perf_plan_retreat(struct perf_plan *plan, const struct record_options *options,
                       struct span complaint);

void perf_plan_free(struct perf_plan *plan);

#endif
