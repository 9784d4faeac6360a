/*
 * A stop cuts a blocking write short, and a program without signal handlers need not expect that.
 * This has the thread transfer the rest, and gives it the sum as the result of its one call.
 */
#ifndef NCFLAME_RECORD_SAMPLERS_TRANSFERS_H
#define NCFLAME_RECORD_SAMPLERS_TRANSFERS_H

#include <signal.h>

#include "record/samplers/pid_table.h"
#include "record/samplers/tracing.h"
#include "record/samplers/user_state.h"

/* The thread must be traced with PTRACE_O_TRACESYSGOOD. */
#define STOP_AT_CALL (SIGTRAP | 0x80)

/* The transfers that are being finished, by thread. */
struct transfers {
    struct pid_table threads;
    bool is_ending;
};

void transfers_init(struct transfers *self);

/*
 * Takes each stop first. False if that was all, and the thread runs again. Otherwise it looks as if
 * its own call had just returned, and a status of STOP_AT_CALL is a stop to hide.
 */
bool transfers_take_stop(struct transfers *self, pid_t tid, int status);

/* For a stop that the program is not to notice. True if the thread runs again, still traced. */
bool transfers_hide_stop(struct transfers *self, struct thread_id thread);

static inline bool transfers_has(const struct transfers *self, pid_t tid)
{
    return pid_table_find(&self->threads, tid) != NULL;
}

static inline void transfers_forget(struct transfers *self, pid_t tid)
{
    pid_table_remove(&self->threads, tid);
}

/* Before the tracer ends. A call that does not finish soon returns what it has transferred. */
void transfers_end(struct transfers *self, pid_t command, stop_taker *take, void *context);

#endif
