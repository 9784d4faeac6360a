/* The tool that made a recording, as far as advice must know it. */
#ifndef NCFLAME_MODEL_PROFILER_H
#define NCFLAME_MODEL_PROFILER_H

#include <stdbool.h>

enum profiler_id {
    PROFILER_OTHER,
    PROFILER_PERF,
    PROFILER_JFR,
    PROFILER_JFR_TEXT,
    PROFILER_EVENTS, /* ncflame's own samplers */
    PROFILER_STOPS,
    PROFILER_HEAP,
    PROFILERS,
};

/* A remedy is NULL where this profiler has none. */
struct profiler {
    const char *version_prefix;
    const char *faster;        /* to follow "record" */
    const char *larger_buffer; /* likewise */
    const char *deeper_stacks; /* than those that it marks as cut */
    const char *with_processes;
    const char *method;        /* a note, where the way of sampling limits what is seen */
    bool samples_events_apart; /* so that showing one event leaves samples out */
    bool samples_only_running; /* unless it is asked for waits */
    bool runs_commands;        /* more often than it attaches to a process */
};

const struct profiler *profiler_at(enum profiler_id id);

#endif
