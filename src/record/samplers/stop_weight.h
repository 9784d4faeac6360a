/*
 * How much of a thread's CPU time a ptrace stop stands for. A stop comes late, and also finds
 * threads that only wait for a CPU, so what no stop can fairly claim stays unsampled.
 */
#ifndef NCFLAME_RECORD_SAMPLERS_STOP_WEIGHT_H
#define NCFLAME_RECORD_SAMPLERS_STOP_WEIGHT_H

#include "record/proc.h"
#include "record/samplers/sample_stream.h"

/* All zeros for a thread that has just been born. */
struct stop_weight {
    int64_t claimed_ns;      /* the part of its CPU time that no later stop gets */
    int64_t in_calls_ns;     /* the same of its system time, for stops in system calls */
    int64_t stopped_ns;      /* its CPU time at its last stop */
    int64_t sleeps;          /* then, with its stops */
    int64_t preemptions;     /* then, or at a later look that passed it by */
    struct proc_turns turns; /* at the last look */
};

/* Leaves out the time that the thread has used so far. */
void stop_weight_start(struct stop_weight *self, const struct proc_stat *stat);

/* Begins each look at the thread. False if it has surely not run since the last. */
bool stop_weight_look(struct stop_weight *self, struct thread_id thread);

/* Ends a look that does not stop it. */
void stop_weight_pass(struct stop_weight *self, struct thread_id thread);

/* Once it has stopped: the time of the sample, or 0 if there is none. `stat` is of the look. */
int64_t stop_weight_claim(struct stop_weight *self, struct thread_id thread,
                          const struct proc_stat *stat, int64_t period);

#endif
