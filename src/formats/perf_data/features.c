#include "formats/perf_data/features.h"
#include "formats/perf_command.h"
#include "formats/perf_data/stacks.h"

static struct span take_string(struct wire *content)
{
    return wire_string(content, wire_u32(content));
}

/* NULL for an empty one. */
static const char *keep_string(struct features *features, struct wire content)
{
    struct span text = take_string(&content);
    return text.length ? reader_keep(features->context, text) : NULL;
}

static void read_build_ids(struct features *features, struct wire content)
{
    features->dsos->ids_are_late = true;
    while (wire_left(&content)) {
        struct perf_record_header header = {0};
        wire_copy(&content, &header, sizeof header);
        dsos_read_build_id(features->dsos, header,
                           wire_take(&content, header.size - sizeof header));
    }
}

static void read_command(struct features *features, struct wire content)
{
    struct buffer command = {0};
    for (uint32_t count = wire_u32(&content); count > 0 && wire_ok(&content); count--) {
        buffer_separate(&command, " ");
        buffer_append(&command, take_string(&content));
    }
    if (command.length && !reader_recording(features->context)->command)
        perf_command_read(features->context, buffer_span(&command));
    buffer_free(&command);
}

void feature_name_events(struct features *features)
{
    struct error ignored;
    struct wire_file file = {
        .bytes = buffer_span(&features->event_names), .format = "perf", .error = &ignored};
    struct wire content = wire_whole(&file);
    struct perf_events *events = features->events;
    uint32_t count = wire_u32(&content);
    uint32_t attributes_size = wire_u32(&content);
    for (uint32_t i = 0; i < count && wire_ok(&content); i++) {
        wire_text(&content, attributes_size);
        uint32_t id_count = wire_u32(&content);
        struct span name = take_string(&content);
        struct span ids = wire_array(&content, id_count, sizeof(uint64_t));
        struct perf_event *event =
            word_count(ids) ? perf_events_find(events, word_at(ids, 0)) : NULL;
        if (!event && count == events->list.count)
            event = &events->list.items[i];
        if (event && event->name.length == 0 && wire_ok(&content))
            buffer_set(&event->name, name);
    }
}

/* Keys and values end in NUL. One value has a line "NAME,TYPE,CONFIG" for each event. */
static void read_simpleperf_facts(struct features *features, struct span facts)
{
    while (facts.length) {
        struct span key = span_take_field(&facts, '\0');
        struct span value = span_take_field(&facts, '\0');
        for (size_t i = 0;
             span_is(key, "event_type_info") && value.length && i < features->events->list.count;
             i++) {
            struct span line = span_take_line(&value);
            buffer_set(&features->events->list.items[i].name, span_take_field(&line, ','));
        }
    }
}

static void read_sample_times(struct features *features, struct wire content)
{
    uint64_t first = wire_u64(&content);
    uint64_t duration = wire_u64(&content) - first;
    if (!wire_ok(&content) || first > LATEST_TIME || duration > LATEST_TIME - first)
        return;
    features->dsos->times.first_sample = (int64_t)first;
    features->dsos->times.last_sample = (int64_t)(first + duration);
    features->waits->started = (int64_t)first;
    features->waits->stopped = (int64_t)(first + duration);
}

static void read_clock_data(struct features *features, struct wire content)
{
    uint32_t version = wire_u32(&content);
    wire_u32(&content); /* which clock the samples have */
    uint64_t wall = wire_u64(&content);
    uint64_t samples = wire_u64(&content);
    if (wire_ok(&content) && version == 1 && wall <= LATEST_TIME && samples <= LATEST_TIME)
        reader_recording(features->context)->clock =
            (struct clock_reading){(int64_t)wall, (int64_t)samples};
}

/* The data holds the format of each tracepoint as text. Its fields' places depend on the kernel. */
static void read_tracing_data(struct features *features, struct span data)
{
    static const char field[] = "pid_t pid;\toffset:";
    data = span_from(data, span_find(data, "name: sched_waking\n"));
    data = span_from(span_from(data, span_find(data, field)), strlen(field));
    span_to_u64(span_take_field(&data, ';'), &features->woken_offset);
}

bool feature_is_wanted(uint64_t feature)
{
    return (feature >= FEATURE_TRACING_DATA && feature <= FEATURE_ARCHITECTURE) ||
           feature == FEATURE_COMMAND || feature == FEATURE_EVENTS ||
           feature == FEATURE_SAMPLE_TIMES || feature == FEATURE_CLOCK_DATA ||
           feature == FEATURE_SIMPLEPERF_FACTS;
}

void feature_read(struct features *features, uint64_t feature, struct span content)
{
    struct error ignored;
    struct wire_file file = {.bytes = content, .format = "perf", .error = &ignored};
    struct wire all = wire_whole(&file);
    struct origin *origin = &features->dsos->origin;
    switch (feature) {
    case FEATURE_TRACING_DATA:
        read_tracing_data(features, content);
        break;
    case FEATURE_BUILD_IDS:
        read_build_ids(features, all);
        break;
    case FEATURE_HOST:
        origin->host = keep_string(features, all);
        break;
    case FEATURE_RELEASE:
        origin->release = keep_string(features, all);
        waits_note_release(features->waits, span_of(origin->release));
        break;
    case FEATURE_VERSION:
        reader_recording(features->context)->version = keep_string(features, all);
        break;
    case FEATURE_ARCHITECTURE:
        origin->architecture = keep_string(features, all);
        *features->machine = machine_of(origin->architecture, 0);
        break;
    case FEATURE_COMMAND:
        read_command(features, all);
        break;
    case FEATURE_EVENTS:
        buffer_set(&features->event_names, content);
        feature_name_events(features);
        break;
    case FEATURE_SAMPLE_TIMES:
        read_sample_times(features, all);
        break;
    case FEATURE_CLOCK_DATA:
        read_clock_data(features, all);
        break;
    case FEATURE_SIMPLEPERF_FACTS:
        read_simpleperf_facts(features, content);
        break;
    default:
        break;
    }
}

void feature_read_event_types(struct features *features, struct span content)
{
    enum {
        ENTRY_SIZE = 72
    };
    for (; content.length > sizeof(uint64_t); content = span_from(content, ENTRY_SIZE)) {
        struct span name = span_from(span_head(content, ENTRY_SIZE), sizeof(uint64_t));
        for (size_t i = 0; i < features->events->list.count; i++) {
            struct perf_event *event = &features->events->list.items[i];
            if (event->attributes.type == TYPE_TRACEPOINT &&
                event->attributes.config == word_at(content, 0))
                buffer_set(&event->name, span_head(name, span_find_byte(name, '\0')));
        }
    }
}

void features_free(struct features *features)
{
    buffer_free(&features->event_names);
}
