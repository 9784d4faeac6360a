/* `perf record` as a source of bytes. */
#ifndef NCFLAME_LOAD_RECORDER_H
#define NCFLAME_LOAD_RECORDER_H

#include "base/child.h"
#include "load/record_plan.h"
#include "load/source.h"

#define KERNEL_SYMBOLS_ADVICE \
    "kernel symbols are hidden; run 'sudo sysctl kernel.kptr_restrict=0', or record with sudo"

/* Must stay where it is. All zeros is a recorder that has not started. */
struct recorder {
    struct source source; /* closing it ends perf and the command */
    struct source *data;
    struct child perf;
    struct record_options options;
    struct record_plan plan;
    struct buffer command_line; /* perf's */
    int timer;
    int copy;         /* gets all that perf writes; or -1 */
    int copy_failure; /* errno */
    uint64_t bytes;
    bool stopping;
    bool at_end;          /* perf has closed its output */
    bool ended;           /* and it and the command are gone, by themselves or not */
    struct buffer output; /* the end of what the command and perf printed; set when it has ended */
};

/* `unwinds` is as for the plan. Borrows `copy`. Free the recorder even if this fails. */
bool recorder_start(struct recorder *recorder, const struct record_options *options, bool unwinds,
                    int copy, struct error *error);
void recorder_free(struct recorder *recorder);

/* Asks perf to finish; the source ends within a few seconds. False if there was no need to. */
bool recorder_stop(struct recorder *recorder);

/* Whether perf said that the kernel hides its symbols. */
bool recorder_lacks_kernel_symbols(const struct recorder *recorder);

#endif
