/* `perf record` as a source of bytes. */
#ifndef NCFLAME_RECORD_RECORDER_H
#define NCFLAME_RECORD_RECORDER_H

#include "base/child.h"
#include "load/loader.h"
#include "record/perf_plan.h"
#include "record/saved_recording.h"
#include "record/watchdog.h"
#include "symbols/file_copies.h"

/* Must stay where it is. All zeros is a recorder that has not started. */
struct recorder {
    struct live_source live;
    struct source *data;
    struct child perf;
    struct record_options options;
    struct perf_plan plan;
    struct buffer command_line; /* perf's */
    struct watchdog watchdog;
    struct saved_recording saved; /* gets all that perf writes; the owner closes it */
    struct file_copies copies;
    struct recording facts; /* those that the records do not state */
    uint64_t bytes;
    bool stopping;
    bool ended;           /* perf has closed its output, and is gone */
    struct buffer output; /* the end of what the command and perf printed; set when it has ended */
};

/* `unwinds` is as for the plan. `save` may be NULL. Free the recorder even if this fails. */
bool recorder_start(struct recorder *recorder, const struct record_options *options, bool unwinds,
                    const char *save, struct error *error);
void recorder_free(struct recorder *recorder);

/* The recorder that a loader reads from, or NULL. */
static inline struct recorder *recorder_of(const struct loader *loader)
{
    return (struct recorder *)loader->live;
}

/* Asks perf to finish; the source ends within a few seconds. False if there was no need to. */
bool recorder_stop(struct recorder *recorder);

/*
 * A launcher leaves samples even if its command is mistyped. Whether that is ruled out, now that
 * there are some over `duration` nanoseconds.
 */
bool recorder_has_truly_started(const struct recorder *recorder, int64_t duration);

/* Whether its samples are in the saved file, or will be. */
bool recorder_is_saving(const struct recorder *recorder);

/* Whether it has ended with the status of a command that could not be run. */
bool recorder_had_a_false_start(const struct recorder *recorder);

/* What to do if perf was refused the kernel's symbols, or else NULL. */
const char *recorder_kernel_advice(const struct recorder *recorder);

#endif
