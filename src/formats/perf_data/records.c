#include "formats/perf_data/records.h"

#include <sys/mman.h>

#define WORD sizeof(uint64_t)
#define INJECTED_GENERATION 1

struct wire record_body(struct wire_file *file, const struct perf_record *record,
                        struct error *error)
{
    *file = (struct wire_file){record->bytes, "perf", error, false, record->offset};
    return (struct wire){file, sizeof record->header, record->bytes.length};
}

static uint64_t optional_word(struct wire *body, uint64_t present)
{
    return present ? wire_u64(body) : 0;
}

static void read_counters(struct perf_sample *sample, uint64_t format, struct wire *body)
{
    size_t times = (size_t)__builtin_popcountll(format & (READ_TIME_ENABLED | READ_TIME_RUNNING));
    size_t size = WORD * (1U + !!(format & READ_ID) + !!(format & READ_LOST));
    if (format & READ_GROUP) {
        uint64_t count = wire_u64(body);
        wire_array(body, times, WORD);
        sample->counters = wire_array(body, count, size);
        sample->counter_id = 1;
    } else {
        size += times * WORD;
        sample->counters = wire_text(body, size);
        sample->counter_id = 1 + times;
    }
    sample->counter_size = size;
    if (!(format & READ_ID))
        sample->counters.length = 0;
}

static void skip_branches(uint64_t fields, struct wire *body)
{
    uint64_t count = wire_u64(body);
    optional_word(body, fields & BRANCH_INDEX);
    wire_array(body, count, fields & BRANCH_COUNTERS ? 4 * WORD : 3 * WORD);
}

static void read_stack(struct perf_sample *sample, uint64_t room, struct wire *body)
{
    sample->stack = wire_text(body, room);
    sample->stack_room = sample->stack.length;
    uint64_t filled = wire_u64(body);
    if (filled > room)
        wire_fail(body, "a stack is larger than the room for it");
    sample->stack = span_head(sample->stack, (size_t)filled);
}

/* Reads up to the copy of the stack, and returns the size of the room for that. */
static uint64_t read_head(struct perf_sample *sample, const struct perf_attributes *attributes,
                          struct wire *body)
{
    uint64_t fields = attributes->fields;
    *sample = (struct perf_sample){.pid = NO_TASK, .tid = NO_TASK, .cpu = UINT32_MAX};
    optional_word(body, fields & FIELD_IDENTIFIER);
    sample->ip = optional_word(body, fields & FIELD_IP);
    if (fields & FIELD_TID) {
        sample->pid = (int32_t)wire_u32(body);
        sample->tid = (int32_t)wire_u32(body);
    }
    sample->time = optional_word(body, fields & FIELD_TIME);
    sample->address = optional_word(body, fields & FIELD_ADDRESS);
    optional_word(body, fields & FIELD_ID);
    optional_word(body, fields & FIELD_STREAM_ID);
    if (fields & FIELD_CPU) {
        sample->cpu = wire_u32(body);
        wire_u32(body);
    }
    sample->period = fields & FIELD_PERIOD ? wire_u64(body) : attributes->period;
    if (fields & FIELD_READ)
        read_counters(sample, attributes->read_format, body);
    if (fields & FIELD_CALLCHAIN)
        sample->chain = wire_array(body, wire_u64(body), WORD);
    if (fields & FIELD_RAW)
        sample->raw = wire_text(body, wire_u32(body));
    if (fields & FIELD_BRANCHES)
        skip_branches(attributes->branch_fields, body);
    struct wire rest = *body;
    sample->user_state = wire_text(&rest, wire_left(&rest));
    sample->register_abi = optional_word(body, fields & FIELD_USER_REGISTERS);
    if (sample->register_abi)
        sample->registers =
            wire_array(body, (uint64_t)__builtin_popcountll(attributes->user_registers), WORD);
    return optional_word(body, fields & FIELD_USER_STACK);
}

bool perf_sample_read(struct perf_sample *sample, const struct perf_attributes *attributes,
                      struct wire body)
{
    uint64_t room = read_head(sample, attributes, &body);
    if (room)
        read_stack(sample, room, &body);
    sample->user_state.length -= wire_left(&body);
    return wire_ok(&body);
}

size_t perf_sample_stack_end(const struct perf_attributes *attributes, struct wire head)
{
    struct perf_sample sample;
    uint64_t room = read_head(&sample, attributes, &head);
    return room && room <= UINT16_MAX ? head.at + (size_t)room : 0;
}

struct span chain_kernel_part(struct span chain)
{
    size_t count = 0;
    while (count < word_count(chain) && word_at(chain, count) != CONTEXT_USER &&
           word_at(chain, count) != CONTEXT_USER_DEFERRED)
        count++;
    return span_head(chain, count * sizeof(uint64_t));
}

static void append_bytes(struct buffer *out, const void *bytes, size_t size)
{
    buffer_append(out, (struct span){bytes, size});
}

void perf_sample_append_trimmed(struct buffer *out, const struct perf_record *record,
                                const struct perf_sample *sample)
{
    /* Some room must stay, or the word after it would have to go too. */
    size_t spare = sample->stack_room - MIN(MAX(sample->stack.length, WORD), sample->stack_room);
    spare -= spare % WORD;
    if (spare == 0) {
        buffer_append(out, record->bytes);
        return;
    }
    struct perf_record_header header = record->header;
    header.size = (uint16_t)(header.size - spare);
    uint64_t room = sample->stack_room - spare;
    size_t stack_at = (size_t)(sample->stack.data - record->bytes.data);
    append_bytes(out, &header, sizeof header);
    buffer_append(out, span_from(span_head(record->bytes, stack_at - WORD), sizeof header));
    append_bytes(out, &room, sizeof room);
    append_bytes(out, sample->stack.data, (size_t)room);
    append_bytes(out, &(uint64_t){sample->stack.length}, WORD);
    buffer_append(out, span_from(record->bytes, stack_at + sample->stack_room + WORD));
}

static void read_identity(struct perf_mapping *mapping, bool has_build_id, struct wire *body)
{
    if (has_build_id) {
        uint8_t size = wire_byte(body);
        wire_text(body, 3);
        mapping->id = build_id_from(span_head(wire_text(body, BUILD_ID_MAX), size));
    } else {
        wire_u64(body); /* the device, which overlays and subvolumes tell differently to stat() */
        mapping->inode = wire_u64(body);
        mapping->generation = wire_u64(body);
        mapping->is_injected = mapping->generation == INJECTED_GENERATION;
        /* Up to 5.6, perf leaves it uninitialised in the mappings that it makes up. */
        if (mapping->is_injected || mapping->time == 0)
            mapping->generation = 0;
    }
    uint32_t protection = wire_u32(body);
    wire_u32(body);
    mapping->is_code = mapping->is_code && (protection == 0 || protection & PROT_EXEC);
}

bool perf_mapping_read(struct perf_mapping *mapping, const struct perf_events *events,
                       const struct perf_record *record, struct wire body)
{
    struct perf_record_header header = record->header;
    const struct perf_event *event = perf_events_of(events, record);
    *mapping = (struct perf_mapping){.time = event ? perf_event_time(event, record) : 0,
                                     .is_code = !(header.misc & MISC_MMAP_DATA),
                                     .in_kernel = (header.misc & MISC_MODE) == MODE_KERNEL};
    mapping->pid = (int32_t)wire_u32(&body);
    wire_u32(&body);
    mapping->start = wire_u64(&body);
    mapping->size = wire_u64(&body);
    mapping->offset = wire_u64(&body);
    if (header.type == RECORD_MMAP2)
        read_identity(mapping, header.misc & MISC_MMAP_HAS_BUILD_ID, &body);
    mapping->is_code = mapping->is_code || mapping->in_kernel;
    mapping->path = wire_string(&body, wire_left(&body));
    return wire_ok(&body);
}

void perf_append_build_id(struct buffer *out, struct span path, struct build_id id, unsigned mode)
{
    enum {
        ALIGNMENT = 64
    };
    struct {
        struct perf_record_header header;
        int32_t pid;
        uint8_t id[BUILD_ID_MAX];
        uint8_t size[4];
    } start = {.pid = NO_TASK, .size = {id.size}};
    size_t padding = ALIGNMENT - (sizeof start + path.length) % ALIGNMENT;
    size_t size = sizeof start + path.length + padding;
    if (size > UINT16_MAX)
        return;
    start.header = (struct perf_record_header){
        RECORD_BUILD_ID, (uint16_t)(MISC_BUILD_ID_HAS_SIZE | mode), (uint16_t)size};
    memcpy(start.id, id.bytes, sizeof start.id);
    append_bytes(out, &start, sizeof start);
    buffer_append(out, path);
    append_bytes(out, (const char[ALIGNMENT]){0}, padding);
}
