/* Child processes, run without a shell, whose standard error is kept for error messages. */
#ifndef NCFLAME_BASE_SYSTEM_CHILD_H
#define NCFLAME_BASE_SYSTEM_CHILD_H

#include <sys/types.h>

#include "base/error.h"
#include "base/memory.h"

/* A shell reports a death by a signal as this plus its number. */
#define SIGNAL_STATUS 128

/* All zeros is no child. */
struct child {
    pid_t pid; /* it leads its own process group, with no terminal; 0 once it has been waited for */
    int status;     /* as from waitpid(), once it has ended */
    int complaints; /* a file that holds its standard error, or 0 */
};

struct arguments {
    const char **items;
    size_t count;
    size_t capacity;
};

/* Adds both, unless `value` is NULL. */
void arguments_add_option(struct arguments *arguments, const char *name, const char *value);

/*
 * Runs argv[0], found on PATH. `input` and `output` become its standard streams; -1 stands for
 * /dev/null. On failure errno tells why.
 */
bool child_start(struct child *child, const char *const argv[], int input, int output);

/*
 * The same with a copy of this process, which must have no other threads. It returns in both, and
 * in the child with a pid of 0. The child's standard output goes among its complaints.
 */
bool child_fork(struct child *child, int input);

/* A process that has yet to run its program. It ends if the line is closed instead. */
struct held_child {
    pid_t pid;
    int line;
};

/* It shares this process's streams and session. On failure errno tells why. */
bool child_hold(struct held_child *held, const char *const argv[]);
bool child_release(const struct held_child *held);

/* What the kernel counted of a process, and of those that it waited for. */
struct child_usage {
    int status; /* as a shell reports it */
    int64_t cpu_ns;
    uint64_t peak_memory; /* in bytes */
};

/* Waits for its end. One that is traced is let go. */
struct child_usage child_wait_for_usage(pid_t pid);

/* Sends this process's to /dev/null. */
void drop_standard_output(void);

/* For a child that outlives its parent: whoever reads the parent's output must not wait for it. */
void close_all_but(const int *kept, size_t count);

/* Runs a program in the foreground of a terminal, and waits for it. On failure errno tells why. */
bool child_run_on(int terminal, const char *const argv[]);

/* Whether it has ended. Waits for that if `wait` is set. */
bool child_ended(struct child *child, bool wait);

bool child_succeeded(const struct child *child);

/* Appends what it wrote to standard error, as one line. */
void child_complaints(const struct child *child, struct buffer *out);

/* Kills its process group if it still runs, and releases everything. */
void child_stop(struct child *child);

/* An unlinked temporary file, or -1. */
int scratch_file(void);

/* Makes a new folder in the same place, and sets `path` to it. Sets errno. */
bool scratch_folder(struct buffer *path);

#endif
