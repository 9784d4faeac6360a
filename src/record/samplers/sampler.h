/* One of ncflame's own ways to take samples. It runs in a process of its own, and is never freed.
 */
#ifndef NCFLAME_RECORD_SAMPLERS_SAMPLER_H
#define NCFLAME_RECORD_SAMPLERS_SAMPLER_H

#include <poll.h>

#include "base/error.h"
#include "record/options.h"
#include "record/proc.h"
#include "record/samplers/sample_stream.h"
#include "record/samplers/unsampled.h"

/* What a sampler works on. */
struct sampling {
    const struct record_options *options;
    struct pid_list targets; /* processes; none for the whole system */
    pid_t command;           /* the sampler's child; or 0 */
    bool launches;           /* the one target has yet to run its program */
    int64_t released;        /* when the command was let run, by CLOCK_MONOTONIC */
    struct sample_stream stream;
    struct cpu_account account;
    struct recording facts;
    struct buffer notice; /* what ncflame chose, or could not do, that the user should know */
    bool is_kernel_hidden;
    ARRAY(struct pollfd) waits; /* for which to call `collect` early */
};

enum opening {
    OPENED,
    OPENING_FAILED,
    OPENING_REFUSED, /* another sampler may be allowed to */
    OPENING_NEEDS_PERF,
};

struct sampler {
    int interval_ms; /* the most between calls of `collect` */
    /* Adds what has happened to the stream. */
    void (*collect)(struct sampler *sampler);
    /* The most CPU time that the processes can have had since it attached, in nanoseconds. */
    int64_t (*cpu_bound)(const struct sampler *sampler);
    /* Lets go of the processes. One more `collect` follows. */
    void (*stop)(struct sampler *sampler);
};

/* These begin the stream if they succeed, and otherwise set the error. */
enum opening event_sampler_open(struct sampler **sampler, struct sampling *sampling,
                                struct error *error);
enum opening heap_sampler_open(struct sampler **sampler, struct sampling *sampling,
                               struct error *error);
enum opening stop_sampler_open(struct sampler **sampler, struct sampling *sampling,
                               struct error *error);

#endif
