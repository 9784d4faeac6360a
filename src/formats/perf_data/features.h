/* What perf notes about a recording: its machine, its command, its files and its events' names. */
#ifndef NCFLAME_FORMATS_PERF_DATA_FEATURES_H
#define NCFLAME_FORMATS_PERF_DATA_FEATURES_H

#include "formats/perf_data/dsos.h"
#include "formats/perf_data/events.h"
#include "formats/waits.h"

struct features {
    /* What they tell of. */
    struct reader_context *context;
    struct perf_events *events;
    struct dsos *dsos;
    struct waits *waits;
    uint16_t *machine; /* as in ELF */

    struct buffer event_names; /* the feature that lists them */
    uint64_t woken_offset;     /* of the pid in a sample of sched_waking; or 0 */
};

void features_free(struct features *features);

/* A feature that makes no sense is ignored, as the samples are of use without it. */
void feature_read(struct features *features, uint64_t feature, struct span content);

/* Whether feature_read() has a use for it. */
bool feature_is_wanted(uint64_t feature);

/* Old versions name tracepoints in entries of their own. */
void feature_read_event_types(struct features *features, struct span content);

/* Names the events that have no name yet. perf 4.14 to 4.16 send the names before the events. */
void feature_name_events(struct features *features);

#endif
