/* Child processes, run without a shell, whose standard error is kept for error messages. */
#ifndef NCFLAME_BASE_CHILD_H
#define NCFLAME_BASE_CHILD_H

#include <sys/types.h>

#include "base/error.h"
#include "base/memory.h"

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

#endif
