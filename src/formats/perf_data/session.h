/* The records of one recording on their way into a profile, from a file or a stream. */
#ifndef NCFLAME_FORMATS_PERF_DATA_SESSION_H
#define NCFLAME_FORMATS_PERF_DATA_SESSION_H

#include "formats/perf_data/dsos.h"
#include "formats/perf_data/features.h"
#include "formats/perf_data/framing.h"
#include "formats/perf_data/heap.h"
#include "formats/perf_data/queue.h"
#include "formats/perf_data/resaving.h"
#include "formats/perf_data/stacks.h"

/* A sample whose user part is still to come, in a record of its own. */
struct deferred_sample {
    uint64_t cookie;
    struct buffer record;
};

struct losses {
    uint64_t records; /* that found a buffer full, of whatever kind */
    uint64_t samples;
    bool counted_twice; /* perf ends by giving each event's part of those records as its samples */
};

/* Must stay where it is. */
struct session {
    struct reader_context *context;
    struct perf_events events;
    struct record_queue queue;
    struct dsos dsos;
    struct tasks tasks;
    struct stack_maker stacks;
    struct waits waits;
    struct heap_blocks heap;
    struct resaving resaving;
    struct features features;
    struct id_map counter_index; /* by thread and id */
    ARRAY(uint64_t) counters;
    ARRAY(struct deferred_sample) deferred;
    struct losses losses;
    uint64_t strays;                       /* samples of no known event */
    enum recording_scope scope_of_threads; /* as far as the list of them tells it */
    bool has_notes;
    bool has_samples;
    bool knows_events;
    bool ignores_rounds;
    bool damaged; /* so nothing more is read */
};

/* `is_live` says that the recording may still be going on. */
void session_init(struct session *session, struct reader_context *context, bool is_live);
void session_free(struct session *session);

/* Reads what the JIT maps have gained. */
void session_update_jit(struct session *session);

/* Forgets or renumbers the ids that it has of the profile's frames, stacks and threads. */
void session_remap_ids(struct session *session, struct remap *remap);

#endif
