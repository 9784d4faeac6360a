/* Traces the threads of other processes, any of which may exec or end at any moment. */
#ifndef NCFLAME_RECORD_SAMPLERS_TRACING_H
#define NCFLAME_RECORD_SAMPLERS_TRACING_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Runs `tracer`, which may call the functions below, and waits for it. It has a thread of its own,
 * as the end of that lets go of traced threads without a stop.
 */
void tracing_run(void *tracer(void *), void *argument);

/* Begins to trace a thread, unless the caller does already. Sets errno. */
bool tracing_seize(pid_t tid, unsigned options);

typedef void stop_taker(void *context, pid_t tid, int status);

/*
 * Hands over the traced threads that have stopped, and collects those that have ended. The end of
 * `command` is left to be collected by the one who started it.
 */
void tracing_take_stops(pid_t command, stop_taker *take, void *context);

#endif
