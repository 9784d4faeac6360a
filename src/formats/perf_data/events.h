/* The events of a recording: what their records hold, and what they are called. */
#ifndef NCFLAME_FORMATS_PERF_DATA_EVENTS_H
#define NCFLAME_FORMATS_PERF_DATA_EVENTS_H

#include "base/id_map.h"
#include "base/wire.h"
#include "formats/perf_data/layout.h"
#include "formats/waits.h"

struct perf_event {
    struct perf_attributes attributes;
    struct buffer name; /* empty until the recording gives one */
    uint16_t series;
    bool has_series;
    enum wait_role role;
    bool only_for_waits;
    bool allocates; /* see formats/perf_data/heap.h */
    bool ends_blocks;
};

/* All zeros is no events. */
struct perf_events {
    ARRAY(struct perf_event) list;
    struct id_map by_id;
};

/* `attributes` may be of any size. */
void perf_events_add(struct perf_events *events, struct span attributes, struct span ids);

/* The same from the body of a stream's record. */
void perf_events_read(struct perf_events *events, struct wire body);

/* NULL if there is none. */
struct perf_event *perf_events_find(const struct perf_events *events, uint64_t id);

/* The event that a record of the kernel belongs to. NULL if that cannot be told. */
struct perf_event *perf_events_of(const struct perf_events *events,
                                  const struct perf_record *record);

/* The time by which a record of this event is to be sorted; 0 if it has none. */
uint64_t perf_event_time(const struct perf_event *event, const struct perf_record *record);

/* What follows the fields of a record that is no sample. */
struct perf_trailer {
    int32_t pid; /* or -1 */
    int32_t tid;
    uint64_t time;
    uint32_t cpu; /* or UINT32_MAX */
};

struct perf_trailer perf_event_trailer(const struct perf_event *event,
                                       const struct perf_record *record);

/* Made from its attributes, as perf does, if the recording gave none. */
struct span perf_event_name(struct perf_event *event);

/* Sets the type and config of a generic hardware, software or cache event. False for any other. */
bool perf_event_parse(struct perf_attributes *attributes, struct span name);

/* The attributes tell the clocks and cycles under any name. */
struct event_type perf_event_type(struct perf_event *event);

void perf_events_free(struct perf_events *events);

#endif
