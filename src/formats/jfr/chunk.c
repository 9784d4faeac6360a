#include "formats/jfr/chunk.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    HEADER_SIZE = 68,
    BLOCK_SIZE = 4 * 1024 * 1024,
    METADATA_EVENT = 0,
    CHECKPOINT_EVENT = 1,
    ALLOWANCE_PER_BYTE = 64, /* real recordings need less than 10 */
};

/* Takes an event off `events`, and leaves in `body` what follows its size and type. */
static bool take_event(struct wire *events, uint64_t *type, struct wire *body)
{
    if (!wire_left(events))
        return false;
    struct wire ahead = *events;
    uint64_t size = jfr_read_integer(&ahead);
    if (size <= ahead.at - events->at || size > wire_left(events))
        wire_fail(events, "an event has the impossible size %" PRIu64, size);
    *body = wire_take(events, size);
    jfr_read_integer(body);
    *type = jfr_read_integer(body);
    return wire_ok(events);
}

/* The events up to the first that is not whole. */
static struct wire whole_events(struct wire events)
{
    struct error ignored;
    struct wire_file trial = {.bytes = events.file->bytes, .format = "", .error = &ignored};
    struct wire rest = {&trial, events.at, events.end};
    uint64_t type = 0;
    struct wire body;
    events.end = events.at;
    while (take_event(&rest, &type, &body))
        events.end = rest.at;
    return events;
}

/* Returns the size that the header states. */
static uint64_t read_header(struct jfr_chunk *chunk, struct wire header)
{
    struct wire start = header;
    if (!span_equal(wire_text(&header, JFR_MAGIC.length), JFR_MAGIC))
        wire_fail(&start, "a chunk does not start with 'FLR'");
    uint64_t major = wire_big_endian(&header, 2);
    uint64_t minor = wire_big_endian(&header, 2);
    if (major != 1 && major != 2)
        wire_fail(&start,
                  "version %" PRIu64 ".%" PRIu64 " is not supported; record with OpenJDK 8u262, "
                  "11 or later",
                  major, minor);
    uint64_t size = wire_big_endian(&header, 8);
    wire_take(&header,
              16); /* where the last checkpoint and the metadata are; we come across them */
    chunk->start = wire_big_endian(&header, 8);
    chunk->duration = wire_big_endian(&header, 8);
    chunk->start_ticks = wire_big_endian(&header, 8);
    uint64_t frequency = wire_big_endian(&header, 8);
    chunk->tick = frequency ? 1e9 / (double)frequency : 1;
    chunk->cut = wire_byte(&header) != 0; /* counts up while the JVM is writing */
    if (size < HEADER_SIZE && !chunk->cut)
        wire_fail(&start, "a chunk has the impossible size %" PRIu64, size);
    return size;
}

static bool starts_chunk(int fd, uint64_t offset)
{
    char magic[4];
    return pread(fd, magic, sizeof magic, (off_t)offset) == sizeof magic &&
           span_equal((struct span){magic, sizeof magic}, JFR_MAGIC);
}

void jfr_chunk_begin(struct jfr_chunk *chunk, struct reader_context *context, uint64_t offset)
{
    char header[HEADER_SIZE];
    uint64_t left = context->file_size - offset;
    *chunk = (struct jfr_chunk){
        .size = left, .file = {.format = "JFR", .error = &context->error, .offset = offset}};
    if (pread(context->file, header, sizeof header, (off_t)offset) != HEADER_SIZE) {
        chunk->cut = true;
        return;
    }
    chunk->file.bytes = (struct span){header, sizeof header};
    uint64_t size = read_header(chunk, wire_whole(&chunk->file));
    size = MAX(size, HEADER_SIZE);
    chunk->file.bytes = SPAN("");
    /* An unfinished chunk may go on past the size that it had when it was last flushed. */
    if (size > left || (chunk->cut && !starts_chunk(context->file, offset + size)))
        chunk->cut = true;
    else
        chunk->size = size;
}

bool jfr_chunk_load(struct jfr_chunk *chunk, int fd)
{
    size_t wanted = (size_t)MIN(chunk->size - chunk->bytes.length, BLOCK_SIZE);
    ssize_t got = pread(fd, buffer_reserve(&chunk->bytes, wanted), wanted,
                        (off_t)(chunk->file.offset + chunk->bytes.length));
    if (got > 0)
        chunk->bytes.length += (size_t)got;
    else
        chunk->cut = true;
    return got > 0 && chunk->bytes.length < chunk->size;
}

static void read_types(struct jfr_chunk *chunk)
{
    struct wire events = chunk->events;
    struct wire latest = {0}; /* each describes all the types so far */
    uint64_t type = 0;
    for (struct wire body; take_event(&events, &type, &body);) {
        if (type == METADATA_EVENT)
            latest = body;
    }
    if (latest.file)
        jfr_types_read(&chunk->values.types, latest);
    else if (chunk->cut)
        chunk->events.end = chunk->events.at;
    else
        wire_fail(&chunk->events, "a chunk has no metadata");
}

void jfr_chunk_index(struct jfr_chunk *chunk)
{
    chunk->file.bytes = buffer_span(&chunk->bytes);
    chunk->events =
        (struct wire){&chunk->file, MIN(HEADER_SIZE, chunk->bytes.length), chunk->bytes.length};
    if (chunk->cut)
        chunk->events = whole_events(chunk->events);
    chunk->values.allowance = chunk->size * ALLOWANCE_PER_BYTE;

    read_types(chunk);
    struct wire events = chunk->events;
    uint64_t type = 0;
    for (struct wire body; take_event(&events, &type, &body);) {
        if (type == CHECKPOINT_EVENT)
            jfr_read_constants(&chunk->values, body);
    }
}

void jfr_chunk_free(struct jfr_chunk *chunk)
{
    jfr_values_free(&chunk->values);
    buffer_free(&chunk->bytes);
    *chunk = (struct jfr_chunk){0};
}

bool jfr_next_event(const struct jfr_chunk *chunk, struct wire *events, struct jfr_value *event)
{
    uint64_t id = 0;
    for (struct wire body; take_event(events, &id, &body);) {
        *event = (struct jfr_value){jfr_type_with_id(&chunk->values.types, id), NO_ID, body};
        if (id > CHECKPOINT_EVENT && event->type != NO_ID)
            return true;
    }
    return false;
}
