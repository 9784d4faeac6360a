/*
 * Stops a Python thread at the very instruction of each sample, to read its calls. The thread gets
 * events of its own, which send it a signal that is ignored by default, and it is traced so that
 * the signal stops it. All calls must come from one thread, whose end lets go of the traced ones.
 */
#ifndef NCFLAME_RECORD_PYTHON_STOPS_H
#define NCFLAME_RECORD_PYTHON_STOPS_H

#include "record/python/threads.h"
#include "record/samplers/transfers.h"

struct python_stops {
    struct python_threads *threads;
    const struct rings *rings;
    struct perf_event_attr attributes;
    size_t wait_event; /* one whose samples tell of waits; or 0 */
    uint64_t rate;     /* that is to replace the default; or 0 */
    bool is_possible;
    bool has_target; /* a process that was named or started is itself sampled in this way */
    int64_t holding_since;
    struct held_records samples; /* whose stop is yet to come */
    struct transfers transfers;
};

void python_stops_init(struct python_stops *self, struct python_threads *threads,
                       const struct rings *rings, const struct event_plan *plan);

/* Reads the threads that have stopped, and lets them go on. Drain the rings next. */
void python_stops_serve(struct python_stops *self);

/* Serves them for the last time. */
void python_stops_end(struct python_stops *self);

/* Takes a sample of the events that stop. */
void python_stops_take(struct python_stops *self, const struct perf_record *record,
                       struct perf_sample sample);

/* Takes note of a sample of the first event. Returns whether one that stops stands in for it. */
bool python_stops_replaces(struct python_stops *self, const struct perf_sample *sample);

void python_stops_note_new_thread(struct python_stops *self, struct thread_id id);

/* Gives events to the threads that have turned out to run Python. Returns the ms until the next. */
int python_stops_adopt(struct python_stops *self);

/* Gives up the samples whose stop has not come. */
void python_stops_release(struct python_stops *self);

#endif
