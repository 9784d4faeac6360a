/* Which recorded processes run CPython, and what their threads are calling. */
#ifndef NCFLAME_RECORD_PYTHON_INTERPRETERS_H
#define NCFLAME_RECORD_PYTHON_INTERPRETERS_H

#include "formats/perf_data/python_sites.h"
#include "record/samplers/sampler.h"
#include "symbols/python/interpreter.h"
#include "symbols/python/thread.h"

struct python_process {
    pid_t pid;
    const struct python_build *build;
    uint64_t runtime;
    int64_t mapped; /* when, on the samples' clock */
    int64_t forked; /* or 0 if it mapped the interpreter itself */
    bool is_listed; /* its threads have been */
};

struct interpreters {
    struct sampling *sampling;
    struct id_map build_of_file;         /* by a hash of its path, and its inode */
    ARRAY(struct python_build *) builds; /* NULL for any other file */
    struct pid_table processes;
    struct python_codes codes;
    struct python_sites sites;
    struct python_stack stack;
    struct buffer calls;
    struct id_map call_of_frame; /* among those, so that a recursive one is read once */
    struct span last_calls;
};

void interpreters_init(struct interpreters *self, struct sampling *sampling);

/* Takes the records of the stream from `offset` on, for their mappings, forks and execs. */
void interpreters_follow(struct interpreters *self, size_t offset);

static inline struct python_process *interpreters_find(const struct interpreters *self, pid_t pid)
{
    return pid_table_find(&self->processes, pid);
}

/* Keeps `thread` up to date, which is all zeros at first. False if its process has no interpreter.
 */
bool interpreters_bind(const struct interpreters *self, struct thread_id id,
                       struct python_thread *thread);

/*
 * The calls of a thread that does not run, as MISC_PYTHON_CHAIN has them. They last until the next
 * time. NULL if they cannot be told.
 */
const struct span *interpreters_read_calls(struct interpreters *self, struct thread_id id,
                                           struct python_thread *thread);

/* Tells the reader why Python functions may be missing, unless it has a reason already. */
void interpreters_note_obstacle(struct interpreters *self, const char *text);

#endif
