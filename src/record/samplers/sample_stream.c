#include "record/samplers/sample_stream.h"

#include <errno.h>
#include <poll.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "formats/perf_data/notes.h"

#define WORD sizeof(uint64_t)
#define PERIOD_AT (6 * WORD) /* in a sample, after the header and the common fields */
#define NO_STREAM_CPU UINT32_MAX
#define LONGEST_RECORD ((size_t)UINT16_MAX / WORD * WORD)

/* What Linux 4.1 to 5.4 have. Any perf reads it, and any later kernel takes it. */
#define ATTRIBUTES_SIZE PERF_ATTR_SIZE_VER5

enum {
    UPDATES_NAME = 2
};

struct perf_event_attr stream_attributes(uint32_t type, uint64_t config)
{
    return (struct perf_event_attr){.type = type,
                                    .size = ATTRIBUTES_SIZE,
                                    .config = config,
                                    .sample_period = 1,
                                    .sample_type = COMMON_FIELDS,
                                    .sample_id_all = 1,
                                    .use_clockid = 1,
                                    .clockid = CLOCK_MONOTONIC};
}

size_t stream_add_event(struct sample_stream *stream, const char *name,
                        struct perf_event_attr attributes)
{
    ARRAY_PUSH(stream->events, (struct stream_event){attributes, strdup(name)});
    return stream->events.count - 1;
}

static void add_word(struct buffer *out, uint64_t word)
{
    buffer_append(out, BYTES_OF(word));
}

static size_t begin_record(struct sample_stream *stream)
{
    add_word(&stream->bytes, 0);
    return stream->bytes.length - WORD;
}

static void end_record(struct sample_stream *stream, size_t start, struct perf_record_header header)
{
    header.size = (uint16_t)(stream->bytes.length - start);
    memcpy(stream->bytes.data + start, &header, sizeof header);
    stream->has_news |= header.type < RECORD_ATTRIBUTES;
}

void stream_add(struct sample_stream *stream, struct perf_record_header header,
                const struct span *parts, size_t count, const struct thread_id *who, int64_t time)
{
    size_t start = begin_record(stream);
    for (size_t i = 0; i < count; i++)
        buffer_append(&stream->bytes, parts[i]);
    while ((stream->bytes.length - start) % WORD)
        buffer_add_byte(&stream->bytes, '\0');
    if (who) {
        buffer_append(&stream->bytes, BYTES_OF(*who));
        add_word(&stream->bytes, (uint64_t)time);
        add_word(&stream->bytes, NO_STREAM_CPU);
        add_word(&stream->bytes, 1);
    }
    end_record(stream, start, header);
}

static void add_feature(struct sample_stream *stream, uint64_t feature, const char *text)
{
    uint32_t length = (uint32_t)strlen(text) + 1;
    struct span parts[] = {BYTES_OF(feature), BYTES_OF(length), {text, length}};
    stream_add(stream, (struct perf_record_header){.type = RECORD_FEATURE}, parts, COUNT_OF(parts),
               NULL, 0);
}

static void describe_event(struct sample_stream *stream, const struct stream_event *event,
                           uint64_t id)
{
    uint64_t what = UPDATES_NAME;
    struct span attributes[] = {{(const char *)&event->attributes, ATTRIBUTES_SIZE}, BYTES_OF(id)};
    struct span name[] = {BYTES_OF(what), BYTES_OF(id), {event->name, strlen(event->name) + 1}};
    stream_add(stream, (struct perf_record_header){.type = RECORD_ATTRIBUTES}, attributes,
               COUNT_OF(attributes), NULL, 0);
    stream_add(stream, (struct perf_record_header){.type = RECORD_EVENT_UPDATE}, name,
               COUNT_OF(name), NULL, 0);
}

void stream_begin(struct sample_stream *stream)
{
    add_word(&stream->bytes, PERF_MAGIC);
    add_word(&stream->bytes, PERF_STREAM_HEADER_SIZE);
    for (size_t i = 0; i < stream->events.count; i++)
        describe_event(stream, &stream->events.items[i], i + 1);
    struct utsname machine = {0};
    uname(&machine);
    add_feature(stream, FEATURE_HOST, machine.nodename);
    add_feature(stream, FEATURE_RELEASE, machine.release);
    add_feature(stream, FEATURE_ARCHITECTURE, machine.machine);
}

static void add_user_state(struct buffer *out, uint64_t fields, struct made_sample sample)
{
    if (fields & FIELD_USER_REGISTERS) {
        add_word(out,
                 sample.registers.length ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_NONE);
        buffer_append(out, sample.registers);
    }
    if (!(fields & FIELD_USER_STACK))
        return;
    size_t size = sample.stack.length - sample.stack.length % WORD;
    add_word(out, size);
    buffer_append(out, span_head(sample.stack, size));
    if (size)
        add_word(out, size);
}

/* `user` may be NULL. */
static void add_chain(struct buffer *out, struct span kernel, const struct span *user)
{
    add_word(out, word_count(kernel) + (user ? 1 + word_count(*user) : 0));
    buffer_append(out, kernel);
    if (!user)
        return;
    add_word(out, CONTEXT_USER);
    buffer_append(out, *user);
}

void stream_add_sample(struct sample_stream *stream, struct made_sample sample)
{
    struct buffer *out = &stream->bytes;
    uint64_t fields = stream->events.items[sample.event].attributes.sample_type;
    size_t start = begin_record(stream);
    add_word(out, sample.event + 1);
    add_word(out, sample.mark ? sample.mark : sample.ip);
    buffer_append(out, BYTES_OF(sample.thread));
    add_word(out, (uint64_t)sample.time);
    if (fields & FIELD_ADDRESS)
        add_word(out, sample.address);
    add_word(out, NO_STREAM_CPU);
    if (fields & FIELD_PERIOD)
        add_word(out, sample.period);
    const struct span *user = sample.mark ? &BYTES_OF(sample.mark) : sample.python;
    add_chain(out, SPAN(""), user);
    sample.stack = span_head(sample.stack, LONGEST_RECORD - (out->length - start) -
                                               sample.registers.length - 3 * WORD);
    add_user_state(out, fields, sample);
    unsigned kind = sample.mark ? MISC_OWN_CHAIN : MISC_PYTHON_CHAIN;
    end_record(
        stream, start,
        (struct perf_record_header){RECORD_SAMPLE, (uint16_t)(MODE_USER | (user ? kind : 0)), 0});
}

bool stream_read_sample(const struct sample_stream *stream, size_t event,
                        const struct perf_record *record, struct perf_sample *sample)
{
    struct perf_attributes attributes;
    struct wire_file file;
    struct error ignored;
    memcpy(&attributes, &stream->events.items[event].attributes, sizeof attributes);
    return perf_sample_read(sample, &attributes, record_body(&file, record, &ignored));
}

void stream_add_taken(struct sample_stream *stream, const struct perf_record *record,
                      struct perf_sample sample, size_t event, const struct span *python)
{
    uint64_t id = event + 1;
    struct buffer *out = &stream->bytes;
    struct perf_record_header header = record->header;
    struct buffer chain = {0};
    size_t start = out->length;
    if (python) {
        add_chain(&chain, chain_kernel_part(sample.chain), python);
        size_t others = record->bytes.length - sample.stack_room + chain.length;
        sample.stack = span_head(sample.stack, LONGEST_RECORD - others);
    }
    perf_sample_append_trimmed(out, record, &sample);
    memcpy(out->data + start + sizeof header, &id, sizeof id);
    if (stream->events.items[event].attributes.sample_type & FIELD_PERIOD)
        memcpy(out->data + start + PERIOD_AT, &sample.period, sizeof sample.period);
    if (python) {
        buffer_splice(out, start + (size_t)(sample.chain.data - record->bytes.data) - WORD,
                      WORD + sample.chain.length, buffer_span(&chain));
        header.misc |= MISC_PYTHON_CHAIN;
    }
    end_record(stream, start, header);
    buffer_free(&chain);
}

void stream_add_facts(struct sample_stream *stream, const struct recording *facts)
{
    notes_append_facts(&stream->bytes, facts);
}

static void send_some(struct sample_stream *stream)
{
    while (stream_backlog(stream) && !stream->is_broken) {
        ssize_t sent = write(stream->fd, stream->bytes.data + stream->sent, stream_backlog(stream));
        if (sent < 0 && errno == EAGAIN)
            break;
        stream->is_broken = sent < 0 && errno != EINTR;
        stream->sent += (size_t)MAX(sent, 0);
    }
    stream->is_full = stream_backlog(stream) > 0;
    if (stream->sent >= stream_backlog(stream)) {
        buffer_splice(&stream->bytes, 0, stream->sent, SPAN(""));
        stream->sent = 0;
    }
}

void stream_end_round(struct sample_stream *stream)
{
    /* A reader holds each round back until the next has ended. */
    if ((stream->has_news || stream->had_news) && !stream->awaits_records) {
        stream_add(stream, (struct perf_record_header){.type = RECORD_FINISHED_ROUND}, NULL, 0,
                   NULL, 0);
        stream->had_news = stream->has_news;
        stream->has_news = false;
    }
    send_some(stream);
}

void stream_finish(struct sample_stream *stream)
{
    for (send_some(stream); stream_backlog(stream) && !stream->is_broken; send_some(stream))
        poll(&(struct pollfd){.fd = stream->fd, .events = POLLOUT}, 1, -1);
}
