/* The threads of Python processes, and their samples that wait for Python's calls to be read. */
#ifndef NCFLAME_RECORD_PYTHON_THREADS_H
#define NCFLAME_RECORD_PYTHON_THREADS_H

#include "record/python/interpreters.h"
#include "record/samplers/event_plan.h"

/* Where a thread was last stopped for a sample. */
struct python_stop {
    int64_t time;
    uint64_t ip;
    uint64_t stack_pointer;
    bool has_calls;
    struct buffer calls;
};

struct python_task {
    pid_t tid;
    pid_t pid;
    struct python_thread thread;
    int64_t switched_in; /* when it last did */

    /* For stops.c */
    ARRAY(int) events;  /* that stop it, on each CPU */
    int64_t adopted;    /* since when those stand in for the first event; or 0 */
    int64_t look_until; /* for the interpreter to know it */
    int64_t next_look;
    unsigned times_blocking; /* in a row, that it was found to block the signal */
    struct python_stop stop;
};

struct held_record {
    struct thread_id id;
    size_t event;
    int64_t time;
    struct buffer bytes;
    bool has_calls;
    struct buffer calls;
};

struct held_records {
    struct held_record *items;
    size_t count;
    size_t capacity;
};

struct python_threads {
    struct sampling *sampling;
    struct interpreters interpreters;
    struct pid_table tasks;
    struct held_records waits;
    size_t waits_read;
    int64_t last_loss; /* of records, among which may have been switches */
};

void python_threads_init(struct python_threads *self, struct sampling *sampling);

/* Adds it if its process has an interpreter; otherwise NULL. Tasks move as others come and go. */
struct python_task *python_threads_find(struct python_threads *self, struct thread_id id);

void python_threads_remove(struct python_threads *self, pid_t tid);
void python_threads_remove_ended(struct python_threads *self);
void python_threads_remove_all(struct python_threads *self);

/* Takes each record of the kernel's that is no sample. */
void python_threads_follow(struct python_threads *self, const struct perf_record *record);

/* See interpreters_read_calls(). */
const struct span *python_threads_read_calls(struct python_threads *self, struct thread_id id);

void held_records_add(struct held_records *list, const struct perf_record *record,
                      const struct perf_sample *sample, size_t event);

struct perf_sample held_record_read(const struct held_record *held,
                                    const struct sample_stream *stream, struct perf_record *record);

/* Adds it to the stream, and frees it. `calls` may be NULL. */
void held_record_release(struct held_record *held, struct sample_stream *stream,
                         const struct span *calls);

/*
 * A thread that has left the CPU needs no stop. Hold its sample in `waits`, read its calls, drain
 * the rings, and release those that were read: the calls count only if it has not run meanwhile.
 */
void python_threads_read_waits(struct python_threads *self);
void python_threads_release_waits(struct python_threads *self);

#endif
