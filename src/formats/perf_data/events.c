#include "formats/perf_data/events.h"

#include <inttypes.h>

#include "formats/event_types.h"
#include "formats/perf_text/names.h"

#define FIRST_ATTRIBUTES_SIZE 64U

void perf_events_add(struct perf_events *events, struct span attributes, struct span ids)
{
    struct perf_event event = {0};
    memcpy(&event.attributes, attributes.data, MIN(attributes.length, sizeof event.attributes));
    for (size_t i = 0; i < word_count(ids); i++)
        id_map_set(&events->by_id, 0, word_at(ids, i), (uint32_t)events->list.count);
    ARRAY_PUSH(events->list, event);
}

void perf_events_read(struct perf_events *events, struct wire body)
{
    struct wire start = body;
    wire_u32(&start);
    uint32_t size = wire_u32(&start);
    struct span attributes = wire_text(&body, size ? size : FIRST_ATTRIBUTES_SIZE);
    if (wire_ok(&body))
        perf_events_add(events, attributes, wire_text(&body, wire_left(&body)));
}

struct perf_event *perf_events_find(const struct perf_events *events, uint64_t id)
{
    uint32_t index = id_map_get(&events->by_id, 0, id);
    return index == NO_ID ? NULL : &events->list.items[index];
}

/*
 * The word that holds a field, or 0 if it is absent. A sample has `before` ahead of it; any other
 * record has such fields at its end, with `after` behind it.
 */
static uint64_t find_field(const struct perf_record *record, uint64_t fields, uint64_t before,
                           uint64_t after)
{
    struct span body = span_from(record->bytes, sizeof record->header);
    bool sample = record->header.type == RECORD_SAMPLE;
    size_t skipped = 0;
    for (uint64_t bits = fields & (sample ? before : after); bits; bits &= bits - 1)
        skipped++;
    if (skipped >= word_count(body))
        return 0;
    return sample ? word_at(body, skipped)
                  : word_at(span_from(body, body.length - (skipped + 1) * sizeof(uint64_t)), 0);
}

struct perf_event *perf_events_of(const struct perf_events *events,
                                  const struct perf_record *record)
{
    if (events->list.count <= 1)
        return events->list.count ? events->list.items : NULL;
    /* The id is at the same place for all events. */
    struct perf_event *first = events->list.items;
    uint64_t fields = first->attributes.fields;
    bool sample = record->header.type == RECORD_SAMPLE;
    uint64_t id = 0;
    if (!sample && !(first->attributes.flags & FLAG_SAMPLE_ID_ALL))
        return first;
    if (fields & FIELD_IDENTIFIER)
        id = find_field(record, fields, 0, 0);
    else if (fields & FIELD_ID)
        id = find_field(record, fields, FIELD_IP | FIELD_TID | FIELD_TIME | FIELD_ADDRESS,
                        FIELD_STREAM_ID | FIELD_CPU);
    /* Records that perf makes up have the id 0. */
    struct perf_event *event = id ? perf_events_find(events, id) : first;
    return event || sample ? event : first;
}

uint64_t perf_event_time(const struct perf_event *event, const struct perf_record *record)
{
    uint64_t fields = event->attributes.fields;
    /* Where only samples have times, the others would be sorted ahead of them all. */
    if (!(fields & FIELD_TIME) || !(event->attributes.flags & FLAG_SAMPLE_ID_ALL))
        return 0;
    return find_field(record, fields, FIELD_IDENTIFIER | FIELD_IP | FIELD_TID,
                      FIELD_ID | FIELD_STREAM_ID | FIELD_CPU | FIELD_IDENTIFIER);
}

struct perf_trailer perf_event_trailer(const struct perf_event *event,
                                       const struct perf_record *record)
{
    uint64_t fields = event->attributes.flags & FLAG_SAMPLE_ID_ALL ? event->attributes.fields : 0;
    uint64_t after_time = FIELD_ID | FIELD_STREAM_ID | FIELD_CPU | FIELD_IDENTIFIER;
    uint64_t ids =
        fields & FIELD_TID ? find_field(record, fields, 0, after_time | FIELD_TIME) : UINT64_MAX;
    uint64_t cpu =
        fields & FIELD_CPU ? find_field(record, fields, 0, FIELD_IDENTIFIER) : UINT32_MAX;
    return (struct perf_trailer){(int32_t)(uint32_t)ids, (int32_t)(uint32_t)(ids >> 32),
                                 perf_event_time(event, record), (uint32_t)cpu};
}

static bool append_cache_name(struct buffer *out, uint64_t config)
{
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                         "iTLB",      "branch",    "node"};
    static const char *const accesses[][2] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
    uint8_t cache = config & 0xff;
    uint8_t access = config >> 8 & 0xff;
    uint8_t misses = config >> 16 & 0xff;
    bool known = cache < COUNT_OF(caches) && access < COUNT_OF(accesses) && misses <= 1;
    if (known)
        buffer_printf(out, "%s-%s", caches[cache], accesses[access][misses]);
    return known;
}

static void append_generic_name(struct buffer *out, const struct perf_attributes *attributes)
{
    static const char *const hardware[] = {"cycles",
                                           "instructions",
                                           "cache-references",
                                           "cache-misses",
                                           "branches",
                                           "branch-misses",
                                           "bus-cycles",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "ref-cycles"};
    static const char *const software[] = {
        "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
        "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
        "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
    uint32_t generic = (uint32_t)attributes->config; /* the rest names a kind of core */
    if (attributes->type == TYPE_HARDWARE && generic < COUNT_OF(hardware))
        buffer_add(out, hardware[generic]);
    else if (attributes->type == TYPE_SOFTWARE && generic < COUNT_OF(software))
        buffer_add(out, software[generic]);
    else if (attributes->type == TYPE_TRACEPOINT)
        buffer_printf(out, "tracepoint:%" PRIu64, attributes->config);
    else if (attributes->type == TYPE_RAW)
        buffer_printf(out, "r%" PRIx64, attributes->config);
    else if (attributes->type != TYPE_CACHE || !append_cache_name(out, generic))
        buffer_printf(out, "type%" PRIu32 "-r%" PRIx64, attributes->type, attributes->config);

    if (attributes->flags & (FLAG_NO_USER | FLAG_NO_KERNEL))
        buffer_add(out, attributes->flags & FLAG_NO_USER ? ":k" : ":u");
}

struct span perf_event_name(struct perf_event *event)
{
    if (event->name.length == 0)
        append_generic_name(&event->name, &event->attributes);
    return buffer_span(&event->name);
}

static bool has_name(struct perf_attributes attributes, struct span name)
{
    struct buffer own = {0};
    append_generic_name(&own, &attributes);
    bool equal = span_equal(buffer_span(&own), name);
    buffer_free(&own);
    return equal;
}

bool perf_event_parse(struct perf_attributes *attributes, struct span name)
{
    static const char *const aliases[][2] = {{"cpu-cycles", "cycles"},
                                             {"branch-instructions", "branches"},
                                             {"faults", "page-faults"},
                                             {"cs", "context-switches"},
                                             {"migrations", "cpu-migrations"}};
    static const uint32_t types[] = {TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_CACHE};
    enum {
        EVENTS = 10, /* the most of a type, or caches */
        ACCESSES = 3,
    };
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        name = span_is(name, aliases[i][0]) ? span_of(aliases[i][1]) : name;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        for (uint64_t k = 0; k < (uint64_t)EVENTS * (types[i] == TYPE_CACHE ? 2 * ACCESSES : 1);
             k++) {
            struct perf_attributes tried = {.type = types[i],
                                            .config = k % EVENTS | k / EVENTS % ACCESSES << 8 |
                                                      k / EVENTS / ACCESSES << 16};
            if (has_name(tried, name)) {
                *attributes = tried;
                return true;
            }
        }
    }
    return false;
}

struct event_type perf_event_type(struct perf_event *event)
{
    const struct perf_attributes *attributes = &event->attributes;
    struct span name = perf_event_name(event);
    if (attributes->type == TYPE_SOFTWARE &&
        (attributes->config == SOFTWARE_CPU_CLOCK || attributes->config == SOFTWARE_TASK_CLOCK))
        return (struct event_type){name, SPAN(UNIT_NANOSECONDS), QUANTITY_CPU_TIME};
    /* The upper half names the kind of core. */
    if (attributes->type == TYPE_HARDWARE && (uint32_t)attributes->config == HARDWARE_CYCLES)
        return (struct event_type){name, SPAN("cycles"), QUANTITY_CYCLES};
    return event_type_by_name(name, perf_event_unit(name));
}

void perf_events_free(struct perf_events *events)
{
    for (size_t i = 0; i < events->list.count; i++)
        buffer_free(&events->list.items[i].name);
    ARRAY_FREE(events->list);
    id_map_free(&events->by_id);
}
