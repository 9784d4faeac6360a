/* The process in which ncflame samples by itself. Like `perf record`, it runs the command, writes a
 * stream to a pipe, stops on SIGINT or SIGTERM, and ends with the command's status. */
#ifndef NCFLAME_RECORD_SAMPLERS_SAMPLING_H
#define NCFLAME_RECORD_SAMPLERS_SAMPLING_H

#include "record/options.h"

/* How the start went. */
struct sampling_start {
    bool ok;
    bool needs_perf; /* for an event; nothing has been run */
    bool is_kernel_hidden;
    struct error
        message; /* why it failed; or else what the user should know, which may be nothing */
};

/* Makes the process, which waits. Returns the line to it, or -1. This one must have no other
 * threads. */
int sampling_hold(struct child *child, const struct record_options *options, int input, int output);

/* Closes the line. Returns once it is sampling, or has failed. */
struct sampling_start sampling_release(int line);

#endif
