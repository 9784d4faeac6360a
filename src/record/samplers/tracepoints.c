#include "record/samplers/tracepoints.h"

#include <errno.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/system/file.h"
#include "model/event_name.h"

#define TRACEFS "/sys/kernel/tracing"
#define LARGEST_FORMAT ((size_t)1024 * 1024)

/* Before Linux 4.1, and on systems set up for that, it is only a part of debugfs. */
static const char *events_folder(void)
{
    return access(TRACEFS "/events", F_OK) == 0 || errno == EACCES
               ? TRACEFS "/events"
               : "/sys/kernel/debug/tracing/events";
}

void tracepoints_mount(void)
{
    if (access(events_folder(), F_OK) != 0 && unshare(CLONE_NEWNS) == 0 &&
        mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0)
        mount("tracefs", TRACEFS, "tracefs", 0, NULL);
}

/* `name` is a tracepoint's, or empty for the folder of them all. */
static bool read_file_of(struct buffer *out, struct span name, const char *file)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%.*s/%s", events_folder(), SPAN_ARGS(name), file);
    buffer_replace(&path, ':', '/');
    bool found = file_read(buffer_string(&path), out, LARGEST_FORMAT);
    int reason = errno;
    buffer_free(&path);
    errno = reason;
    return found;
}

bool tracepoint_find(struct span name, uint64_t *id)
{
    struct buffer text = {0};
    bool found = read_file_of(&text, name, "id") &&
                 span_to_u64(span_head(buffer_span(&text), text.length - 1), id);
    int reason =
        errno == EACCES || (geteuid() != 0 && access(events_folder(), F_OK) != 0) ? EACCES : ENOENT;
    buffer_free(&text);
    errno = reason;
    return found;
}

/* perf's "tracing data", after tools/perf/util/trace-event-info.c */

static void add_name(struct buffer *out, struct span name)
{
    buffer_append(out, name);
    buffer_add_byte(out, '\0');
}

static void add_count(struct buffer *out, uint32_t count)
{
    buffer_append(out, BYTES_OF(count));
}

static void add_file(struct buffer *out, struct span name, const char *file)
{
    struct buffer text = {0};
    read_file_of(&text, name, file);
    uint64_t size = text.length;
    buffer_append(out, BYTES_OF(size));
    buffer_append(out, buffer_span(&text));
    buffer_free(&text);
}

static void add_head(struct buffer *out)
{
    add_name(out, SPAN("\x17\x08\x44tracing0.5"));
    buffer_add_byte(out, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    buffer_add_byte(out, sizeof(long));
    add_count(out, (uint32_t)sysconf(_SC_PAGESIZE));
    static const char *const headers[] = {"header_page", "header_event"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        add_name(out, span_of(headers[i]));
        add_file(out, SPAN(""), headers[i]);
    }
    add_count(out, 0); /* of ftrace's own events */
}

void tracepoints_describe(struct sample_stream *stream)
{
    struct buffer systems = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < stream->events.count; i++) {
        const struct stream_event *event = &stream->events.items[i];
        struct span name = event_name_parse(span_of(event->name)).base;
        if (event->attributes.type != PERF_TYPE_TRACEPOINT)
            continue;
        add_name(&systems, span_head(name, span_find_byte(name, ':')));
        add_count(&systems, 1);
        add_file(&systems, name, "format");
        count++;
    }
    if (count == 0)
        return;
    struct buffer data = {0};
    add_head(&data);
    add_count(&data, count);
    buffer_append(&data, buffer_span(&systems));
    add_count(&data, 0); /* the size of the kernel's symbols */
    add_count(&data, 0); /* and that of its strings */
    while (data.length % sizeof(uint64_t))
        buffer_add_byte(&data, '\0');

    /* The data follows its record, which does not count it. */
    uint32_t size = (uint32_t)data.length;
    stream_add(stream, (struct perf_record_header){.type = RECORD_TRACING_DATA}, &BYTES_OF(size), 1,
               NULL, 0);
    buffer_append(&stream->bytes, buffer_span(&data));
    buffer_free(&data);
    buffer_free(&systems);
}
