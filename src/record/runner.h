/*
 * Runs a benchmark's commands, from a process of its own. That stays small, as the kernel counts
 * the memory of a command's parent into its peak.
 */
#ifndef NCFLAME_RECORD_RUNNER_H
#define NCFLAME_RECORD_RUNNER_H

#include <limits.h>

#include "formats/context.h"
#include "record/options.h"

enum runner_command {
    RUNNER_BEFORE,
    RUNNER_AFTER,
    RUNNER_PREPARE,
    RUNNER_COMMANDS,
};

struct runner_options {
    const char *commands[RUNNER_COMMANDS]; /* as for a shell; or NULL */
    struct record_options record;
    struct read_options read;
};

struct trial {
    enum runner_command command;
    char save_as[PATH_MAX]; /* empty for a run without sampling */
    uint64_t rate;          /* unless the options have one */
    bool drops_output;      /* but not errors */
};

enum {
    TRIAL_OUTPUT_KEPT = 4096
};

struct trial_result {
    bool ok;                /* the command ran to its end, whatever its status */
    struct error message;   /* why not; or else what the user should know, which may be nothing */
    struct recording facts; /* without texts */
    uint64_t output_size;
    size_t kept;
    char output[TRIAL_OUTPUT_KEPT]; /* the end of it */
};

/* All zeros has not started. */
struct runner {
    struct child process;
    int line; /* readable once a trial is over */
};

/* This process must have no other threads. */
bool runner_start(struct runner *runner, const struct runner_options *options, struct error *error);

void runner_begin(const struct runner *runner, const struct trial *trial);

/* Waits for the trial that was begun. */
void runner_finish(const struct runner *runner, struct trial_result *result);

/* Ends any trial, and returns once that can write no more. */
void runner_stop(struct runner *runner);

#endif
