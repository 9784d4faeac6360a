#include "load/stream_editor.h"

#include "base/clock.h"
#include "formats/perf_data/dsos.h"
#include "formats/perf_data/framing.h"
#include "formats/perf_data/records.h"
#include "symbols/locate.h"

/* Whether this is the first mapping of the file that is now at its path. */
static bool is_new(struct stream_editor *editor, const struct perf_mapping *mapping)
{
    uint64_t identity = mapping->inode ^ mapping->generation << 32;
    uint32_t index = strings_intern(&editor->paths, mapping->path);
    bool known = index < editor->identities.count && editor->identities.items[index] == identity;
    if (index == editor->identities.count)
        ARRAY_PUSH(editor->identities, 0);
    editor->identities.items[index] = identity;
    return !known;
}

/* No id, if the file has been replaced already. */
static struct build_id id_of_file(const struct perf_mapping *mapping)
{
    struct buffer path = {0};
    struct elf_file file = {0};
    buffer_append(&path, mapping->path);
    struct mapped_file mapped = {.path = buffer_string(&path),
                                 .inode = mapping->inode,
                                 .generation = mapping->generation,
                                 .pid = mapping->pid};
    if (is_file_mapping(mapping->path))
        locate_program(&file, &mapped, &(struct origin){0});
    else
        elf_file_open_vdso(&file);
    struct build_id id = file.id;
    elf_file_close(&file);
    buffer_free(&path);
    return id;
}

static void add_build_id(struct stream_editor *editor, const struct perf_mapping *mapping,
                         struct buffer *out)
{
    bool is_vdso = span_is(mapping->path, "[vdso]") && mapping->start > UINT32_MAX;
    if (!mapping->is_code || mapping->id.size)
        return;
    if (mapping->in_kernel && span_starts(mapping->path, KERNEL_NAME))
        perf_append_build_id(out, SPAN(KERNEL_NAME), running_kernel_id(), true);
    uint32_t known_paths = strings_count(&editor->paths);
    if (mapping->in_kernel || !(is_vdso || is_file_mapping(mapping->path)) ||
        !is_new(editor, mapping))
        return;
    /* perf takes no names from a file whose id is empty, so that serves only to end an old id. */
    struct build_id id = id_of_file(mapping);
    bool replaces_another = strings_count(&editor->paths) == known_paths;
    if (id.size || replaces_another)
        perf_append_build_id(out, mapping->path, id, false);
}

static void edit(struct stream_editor *editor, const struct perf_record *record, struct buffer *out)
{
    struct wire_file file;
    struct error ignored; /* the reader will meet the same */
    struct perf_sample sample;
    struct perf_mapping mapping;
    struct wire body = record_body(&file, record, &ignored);
    uint32_t type = record->header.type;
    const struct perf_event *event =
        type == RECORD_SAMPLE ? perf_events_of(&editor->events, record) : NULL;
    if (event && perf_sample_read(&sample, &event->attributes, body)) {
        perf_sample_append_trimmed(out, record, &sample);
        return;
    }
    if (type == RECORD_ATTRIBUTES)
        perf_events_read(&editor->events, body);
    else if ((type == RECORD_MMAP || type == RECORD_MMAP2) &&
             perf_mapping_read(&mapping, record->header, body))
        add_build_id(editor, &mapping, out);
    buffer_append(out, record->bytes);
    editor->to_pass = record_payload_size(record);
}

size_t stream_editor_run(struct stream_editor *editor, struct span bytes, struct buffer *out)
{
    if (!editor->started && bytes.length < PERF_STREAM_HEADER_SIZE)
        return 0;
    if (!editor->started) {
        bool is_stream =
            word_at(bytes, 0) == PERF_MAGIC && word_at(bytes, 1) == PERF_STREAM_HEADER_SIZE;
        editor->to_pass = is_stream ? PERF_STREAM_HEADER_SIZE : UINT64_MAX;
        editor->started = true;
        editor->start_ms = clock_ms();
    }

    for (struct span rest = bytes;;) {
        struct span passed = span_head(rest, (size_t)MIN(editor->to_pass, rest.length));
        buffer_append(out, passed);
        editor->to_pass -= passed.length;
        rest = span_from(rest, passed.length);

        struct perf_record record = {0};
        if (rest.length >= sizeof record.header)
            memcpy(&record.header, rest.data, sizeof record.header);
        if (rest.length < MAX(record.header.size, sizeof record.header))
            return bytes.length - rest.length;
        if (record.header.size < sizeof record.header) {
            editor->to_pass = UINT64_MAX;
            continue;
        }
        record.bytes = span_head(rest, record.header.size);
        rest = span_from(rest, record.header.size);
        edit(editor, &record, out);
    }
}

void stream_editor_end(const struct stream_editor *editor, struct buffer *out)
{
    const uint64_t needed = FLAG_SWITCHES | FLAG_CHOSEN_CLOCK;
    bool has_waits = false;
    for (size_t i = 0; i < editor->events.list.count; i++)
        has_waits = has_waits || (editor->events.list.items[i].attributes.flags & needed) == needed;
    struct {
        struct perf_record_header header;
        uint64_t feature;
        int64_t first;
        int64_t last;
    } times = {{.type = RECORD_FEATURE, .size = sizeof times},
               FEATURE_SAMPLE_TIMES,
               editor->start_ms * 1000000,
               clock_ms() * 1000000};
    if (has_waits && editor->to_pass == 0)
        buffer_append(out, (struct span){(const char *)&times, sizeof times});
}

void stream_editor_free(struct stream_editor *editor)
{
    perf_events_free(&editor->events);
    strings_free(&editor->paths);
    ARRAY_FREE(editor->identities);
}
