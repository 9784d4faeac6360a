#include "record/samplers/task_records.h"

#include <stdio.h>
#include <sys/mman.h>

#include "base/system/file.h"
#include "formats/perf_data/dsos.h"
#include "record/proc.h"

#define KERNEL_LANDMARK "_stext"

#define LONGEST_SYMBOL_LINE 1024
#define MOST_MODULE_TEXT ((size_t)1024 * 1024)

/* More than any kernel's code. A module that lies within it is mapped over it. */
#define KERNEL_SIZE (UINT64_C(256) * 1024 * 1024)

static struct span with_nul(const char *text)
{
    return (struct span){text, strlen(text) + 1};
}

void describe_thread(struct sample_stream *stream, struct thread_id thread, const char *name,
                     int64_t time)
{
    struct span parts[] = {BYTES_OF(thread), with_nul(name)};
    stream_add(stream, (struct perf_record_header){.type = RECORD_COMM}, parts, COUNT_OF(parts),
               &thread, time);
}

void describe_exit(struct sample_stream *stream, struct thread_id thread, int64_t time)
{
    pid_t ids[] = {thread.pid, thread.pid, thread.tid, thread.pid};
    struct span parts[] = {BYTES_OF(ids), BYTES_OF(time)};
    stream_add(stream, (struct perf_record_header){.type = RECORD_EXIT}, parts, COUNT_OF(parts),
               &thread, time);
}

void describe_switch(struct sample_stream *stream, struct thread_id thread, bool out, int64_t time)
{
    stream_add(stream, (struct perf_record_header){RECORD_SWITCH, out ? MISC_SWITCH_OUT : 0, 0},
               NULL, 0, &thread, time);
}

static uint64_t hexadecimal(struct span text)
{
    return text.length ? strtoull(text.data, NULL, 16) : 0;
}

/* "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH" */
static void describe_mapping(struct sample_stream *stream, struct thread_id thread,
                             struct span line, int64_t time)
{
    struct {
        struct thread_id thread;
        uint64_t start, size, offset;
        uint32_t major, minor;
        uint64_t inode, generation;
        uint32_t protection, flags;
    } fields = {.thread = {thread.pid, thread.pid},
                .protection = PROT_READ | PROT_EXEC,
                .flags = MAP_PRIVATE};
    fields.start = hexadecimal(span_take_field(&line, '-'));
    fields.size = hexadecimal(span_take_word(&line)) - fields.start;
    span_take_word(&line);
    fields.offset = hexadecimal(span_take_word(&line));
    fields.major = (uint32_t)hexadecimal(span_take_field(&line, ':'));
    fields.minor = (uint32_t)hexadecimal(span_take_word(&line));
    span_to_u64(span_take_word(&line), &fields.inode);
    struct span path = span_trim(line);
    if (stream->alias.path && fields.inode == stream->alias.inode && span_starts(path, "/memfd:"))
        path = span_of(stream->alias.path);
    struct span parts[] = {BYTES_OF(fields), path.length ? path : SPAN("//anon"), with_nul("")};
    stream_add(stream, (struct perf_record_header){RECORD_MMAP2, MODE_USER, 0}, parts,
               COUNT_OF(parts), &thread, time);
}

static bool is_code(struct span line)
{
    span_take_word(&line);
    return span_contains(span_take_word(&line), "x");
}

void describe_mappings(struct sample_stream *stream, struct thread_id thread, struct buffer *known,
                       int64_t time)
{
    struct buffer text = {0};
    struct buffer code = {0};
    proc_read(&text, thread.pid, thread.tid, "maps");
    for (struct span rest = span_of(buffer_string(&text)); rest.length;) {
        struct span line = span_take_line(&rest);
        if (!is_code(line))
            continue;
        size_t start = code.length;
        buffer_printf(&code, "%.*s\n", SPAN_ARGS(line));
        if (!span_contains(buffer_span(known), buffer_string(&code) + start))
            describe_mapping(stream, thread, line, time);
    }
    buffer_free(known);
    *known = code;
    buffer_free(&text);
}

void describe_process(struct sample_stream *stream, pid_t pid, int64_t time)
{
    struct pid_list threads = {0};
    struct buffer known = {0};
    proc_list(&threads, pid);
    for (size_t i = 0; i < threads.count; i++) {
        struct proc_stat stat = proc_stat(pid, threads.items[i]);
        if (stat.state != 'Z')
            describe_thread(stream, (struct thread_id){pid, threads.items[i]}, stat.name, time);
    }
    /* A first thread that has ended shows no mappings. */
    for (size_t i = 0; i < threads.count && known.length == 0; i++)
        describe_mappings(stream, (struct thread_id){pid, threads.items[i]}, &known, time);
    buffer_free(&known);
    ARRAY_FREE(threads);
}

static void describe_kernel_part(struct sample_stream *stream, const char *name, uint64_t start,
                                 uint64_t size, uint64_t offset)
{
    struct thread_id nobody = {NO_TASK, 0};
    struct span parts[] = {BYTES_OF(nobody), BYTES_OF(start), BYTES_OF(size), BYTES_OF(offset),
                           with_nul(name)};
    stream_add(stream, (struct perf_record_header){RECORD_MMAP, MODE_KERNEL, 0}, parts,
               COUNT_OF(parts), &nobody, 0);
}

/* "NAME SIZE USERS DEPENDENTS STATE ADDRESS" */
static void describe_modules(struct sample_stream *stream)
{
    struct buffer text = {0};
    struct buffer name = {0};
    file_read("/proc/modules", &text, MOST_MODULE_TEXT);
    for (struct span rest = span_of(buffer_string(&text)); rest.length; name.length = 0) {
        struct span line = span_take_line(&rest);
        struct span word = span_take_word(&line);
        uint64_t size = 0;
        buffer_printf(&name, "[%.*s]", SPAN_ARGS(word));
        span_to_u64(span_take_word(&line), &size);
        describe_kernel_part(stream, buffer_string(&name),
                             hexadecimal(span_from(line, span_find(line, " 0x"))), size, 0);
    }
    buffer_free(&text);
    buffer_free(&name);
}

/*
 * Reading all symbols takes a tenth of a second. Before Linux 6.15 on x86-64, hundreds of per-CPU
 * variables precede the landmark.
 */
static uint64_t find_landmark(void)
{
    FILE *symbols = fopen("/proc/kallsyms", "re");
    if (!symbols)
        return 0;
    char line[LONGEST_SYMBOL_LINE];
    bool found = false;
    while (!found && fgets(line, sizeof line, symbols))
        found = span_ends(span_of(line), " " KERNEL_LANDMARK "\n");
    fclose(symbols);
    return found ? hexadecimal(span_of(line)) : 0;
}

bool describe_kernel(struct sample_stream *stream)
{
    uint64_t start = find_landmark();
    describe_kernel_part(stream, KERNEL_NAME KERNEL_LANDMARK, start,
                         start ? MIN(KERNEL_SIZE, ~start) : 0, start);
    if (start)
        describe_modules(stream);
    return start != 0;
}
