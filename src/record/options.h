/* What the user asks to be recorded. */
#ifndef NCFLAME_RECORD_OPTIONS_H
#define NCFLAME_RECORD_OPTIONS_H

#include "base/system/child.h"

enum sampler_choice {
    SAMPLER_AUTO, /* the first of the others that can do what is asked */
    SAMPLER_EVENTS,
    SAMPLER_PTRACE,
    SAMPLER_PERF,
    SAMPLER_CHOICES,
};

/* Rates are not round, so that sampling does not keep step with timers. */
#define PROCESS_RATE 997U
#define SYSTEM_RATE 99U
#define PYTHON_RATE 61U /* so that stops of up to 0.5 ms take a thread 3% of its time */

#define HEAP_PERIOD (64U * 1024)

/* In bytes, of the stack. Switches come far faster than samples. */
#define SYSTEM_STACK_COPY 32768U
#define SWITCH_STACK_COPY 16384U

/* Strings are borrowed, and NULL is the default. */
struct record_options {
    const char *const *command;    /* ends with NULL */
    const char *const *invocation; /* of ncflame; likewise */
    const char *pids;
    const char *frequency;
    const char *period;
    struct arguments events;
    const char *call_graph;
    enum sampler_choice sampler;
    uint64_t heap;                 /* the mean bytes between sampled allocations; or 0 */
    const struct preload *preload; /* for that; the recorder sets it */
    double duration;               /* in seconds; 0 for no end */
    bool all_cpus;
    bool off_cpu;
    bool no_python;
    bool is_rate_advice; /* `frequency` is not the user's choice */
    bool drops_output;   /* of the command, but not its errors */
    bool needs_a_sample; /* even of a command that ends before the first is due */
};

static inline bool chooses_call_graph(const struct record_options *options)
{
    return options->call_graph && strcmp(options->call_graph, "auto") != 0;
}

#endif
