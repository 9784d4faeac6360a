/* The events of a recording: what their records hold, and what they are called. */
#ifndef NCFLAME_FORMATS_PERF_DATA_EVENTS_H
#define NCFLAME_FORMATS_PERF_DATA_EVENTS_H

#include "base/id_map.h"
#include "base/wire.h"
#include "formats/perf_data/layout.h"
#include "formats/waits.h"

/*
 * A copy of the stack does not reach from Go's system stack to the goroutine's, and perf does not
 * record the kernel's chain beside one. So `record` lists an event of this name after the one that
 * takes copies. Both sample alike, and each moment is counted from the one that can tell it.
 */
#define GO_CHAIN_EVENT "go-system-stack"

/* Which of an event's samples count. */
enum event_share {
    SHARE_ALL,
    SHARE_UNSWITCHED,
    SHARE_SWITCHED, /* as samples of the event before it */
};

struct perf_event {
    struct perf_attributes attributes;
    struct buffer name; /* empty until the recording gives one */
    uint16_t series;
    bool has_series;
    enum wait_role role;
    bool only_for_waits;
    enum event_share share;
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

/* Sets their shares, once they have their names. */
void perf_events_share(struct perf_events *events);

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

/* The attributes tell the clocks and cycles under any name. */
struct event_type perf_event_type(struct perf_event *event);

void perf_events_free(struct perf_events *events);

#endif
