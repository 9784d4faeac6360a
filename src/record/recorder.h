/* A sampler, in a process of its own, as a source of bytes. */
#ifndef NCFLAME_RECORD_RECORDER_H
#define NCFLAME_RECORD_RECORDER_H

#include "base/system/child.h"
#include "load/loader.h"
#include "record/heap/preload.h"
#include "record/options.h"
#include "record/saved_recording.h"
#include "record/watchdog.h"
#include "symbols/file_copies.h"

/* Must stay where it is. All zeros is a recorder that has not started. */
struct recorder {
    struct live_source live;
    struct source *data;
    struct child sampler;
    struct record_options options;
    struct buffer command_line; /* perf's, or ncflame's own */
    struct buffer notice;       /* what ncflame chose that the user should know; or empty */
    struct watchdog watchdog;
    struct saved_recording saved; /* the owner closes it */
    struct buffer head;           /* the bytes before the first sample */
    struct file_copies copies;
    struct preload preload;
    struct recording facts; /* those that the records do not state */
    struct buffer program;
    uint64_t bytes;
    struct buffer output; /* the end of what the command and perf printed; set when it has ended */

    bool uses_perf;
    bool is_kernel_hidden;
    bool saves_as_is; /* as perf reads it, and not ncflame */
    bool has_news;    /* among the facts, for the reader and the saved file */
    bool stopping;
    bool ended; /* the sampler has closed its output, and is gone */
};

/* `unwinds` says that ncflame itself will read it. `save` may be NULL. Free the recorder even if
 * this fails. */
bool recorder_start(struct recorder *recorder, const struct record_options *options, bool unwinds,
                    const char *save, struct error *error);
void recorder_free(struct recorder *recorder);

/* The recorder that a loader reads from, or NULL. */
static inline struct recorder *recorder_of(const struct loader *loader)
{
    return (struct recorder *)loader->live;
}

/* Asks the sampler to finish; the source ends within a few seconds. False if there was no need to.
 */
bool recorder_stop(struct recorder *recorder);

/*
 * A launcher leaves samples even if its command is mistyped. Whether that is ruled out, now that
 * there are some over `duration` nanoseconds.
 */
bool recorder_has_truly_started(const struct recorder *recorder, int64_t duration);

/* Whether it has ended with the status of a command that could not be run. */
bool recorder_had_a_false_start(const struct recorder *recorder);

/* What to do if the sampler was refused the kernel's symbols, or else NULL. */
const char *recorder_kernel_advice(const struct recorder *recorder);

#endif
