/* What /proc tells of processes and of the kernel's settings. */
#ifndef NCFLAME_RECORD_PROC_H
#define NCFLAME_RECORD_PROC_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/memory.h"

struct pid_list {
    pid_t *items;
    size_t count;
    size_t capacity;
};

struct proc_stat {
    char name[64];
    char state; /* 'R' if it can run, 'T' if it is suspended, 'Z' if it has ended or is gone */
    pid_t parent;
    pid_t session;
    int64_t cpu_ns;          /* in steps of the kernel's tick */
    int64_t system_ns;       /* its part in the kernel */
    int64_t children_cpu_ns; /* of those that it has waited for */
    int64_t started_ns;      /* on CLOCK_BOOTTIME, rounded down to a tick */
    uint64_t threads;
    uint64_t mapped_bytes;
    uint64_t stack_start; /* which an exec moves */
    uint64_t arguments;   /* where their text starts */
};

/* Sets `out` to a file of a thread or, if `tid` is 0, of a process. False if there is no text. */
bool proc_read(struct buffer *out, pid_t pid, pid_t tid, const char *file);

struct proc_stat proc_stat(pid_t pid, pid_t tid);

/* The first number of a line in "status", such as "Seccomp"; or -1. */
int64_t proc_status(pid_t pid, pid_t tid, const char *key);

struct proc_turns {
    uint64_t count; /* how often the thread has been given a CPU */
    uint64_t ran_ns;
};

/* All zeros if the kernel does not count them. */
struct proc_turns proc_turns(pid_t pid, pid_t tid);

/* The id that a thread has in its own namespace. */
pid_t proc_own_tid(pid_t pid, pid_t tid);

/* Whether a thread blocks a signal. */
bool proc_blocks_signal(pid_t pid, pid_t tid, int number);

/* By its choice or by default. SIGCONT is never said to be, as it has an effect of its own. */
bool proc_ignores_signal(pid_t tid, int number);

/* Sets `out` to the threads of a process or, if `pid` is 0, to all processes; in rising order. */
void proc_list(struct pid_list *out, pid_t pid);

/* Signals a session but for its leader, and with `spare_children` the leader's. Whether any runs.
 */
bool proc_signal_session(pid_t leader, int number, bool spare_children);

/* Its threads' CPU time, with that of those that have ended; or -1. */
int64_t proc_cpu_ns(pid_t pid);

/* The value of kernel.NAME, with slashes for further dots. */
int64_t proc_setting(const char *name, int64_t otherwise);

#endif
