#include "record/stream_editor.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "formats/perf_data/dsos.h"
#include "formats/perf_data/framing.h"
#include "formats/perf_data/records.h"
#include "symbols/dwarf/package.h"
#include "symbols/locate.h"

/* Copying a larger file would keep perf waiting until it loses samples. */
#define LARGEST_COPY (ROOM_FOR_FILE_COPIES / 2)

/* What stands for a file that was overwritten before its id could be read. No file has it. */
#define LOST_ID build_id_from(SPAN("overwritten"))

static bool was_changed_after(const struct elf_file *file, uint64_t monotonic_time)
{
    int64_t now = clock_ns(CLOCK_REALTIME);
    int64_t age = clock_ns(CLOCK_MONOTONIC) - (int64_t)MIN(monotonic_time, LATEST_TIME);
    int64_t changed = nanoseconds_of(file->status.st_ctim);
    return changed > now - age && changed <= now; /* a file server's clock may be ahead */
}

static void keep_copy(struct file_copies *copies, const struct elf_file *file, struct build_id id)
{
    size_t size = elf_file_bytes(file).length;
    int fd = size <= LARGEST_COPY ? memfd_create("program", MFD_CLOEXEC) : -1;
    if (fd >= 0 && elf_file_copy(file, fd))
        file_copies_add(copies, (struct file_copy){id, fd, size});
    else if (fd >= 0)
        close(fd);
}

/* `noted` has the id that the path had before, which becomes none if the file is gone already. */
static void add_file_id(struct stream_editor *editor, const struct perf_mapping *mapping,
                        const struct mapped_file *mapped, struct noted_file *noted,
                        struct buffer *out)
{
    struct elf_file file;
    struct build_id old = noted->id;
    locate_program(&file, mapped, &(struct origin){0});
    noted->id = elf_file_identity(&file);
    bool is_timed = mapping->time && editor->events.list.count &&
                    editor->events.list.items[0].attributes.flags & FLAG_CHOSEN_CLOCK;
    if (elf_file_has_changed(&file) ||
        (is_timed && was_changed_after(&file, mapping->time) && !build_id_equal(noted->id, old)))
        *noted = (struct noted_file){.id = LOST_ID};
    else if (file.elf && mapping->time && !package_may_own(mapping->path))
        keep_copy(editor->copies, &file, noted->id);

    /* perf takes no names from a file whose GNU id is not the one given, even an empty one. */
    bool stands_in = file.elf && !file.id.size && noted->inode == mapped->inode;
    if (noted->id.size || old.size)
        perf_append_build_id(out, mapping->path, noted->id, stands_in ? MODE_UNKNOWN : MODE_USER);
    elf_file_close(&file);
}

static void add_vdso_id(const struct perf_mapping *mapping, struct buffer *out)
{
    struct elf_file file;
    if (elf_file_open_vdso(&file) && file.id.size)
        perf_append_build_id(out, mapping->path, file.id, MODE_USER);
    elf_file_close(&file);
}

/* An id is added for the first mapping of a path, and whenever that has another file. */
static void add_build_id(struct stream_editor *editor, const struct perf_mapping *mapping,
                         struct buffer *out)
{
    bool is_vdso = span_is(mapping->path, "[vdso]") && mapping->start > UINT32_MAX;
    if (!mapping->is_code || mapping->id.size)
        return;
    if (mapping->in_kernel && span_starts(mapping->path, KERNEL_NAME))
        perf_append_build_id(out, SPAN(KERNEL_NAME), running_kernel_id(), MODE_KERNEL);
    if (mapping->in_kernel || !(is_vdso || is_file_mapping(mapping->path)))
        return;

    uint32_t index = strings_intern(&editor->paths, mapping->path);
    bool is_first = index == editor->files.count;
    if (is_first)
        ARRAY_PUSH(editor->files, (struct noted_file){0});
    struct noted_file *noted = &editor->files.items[index];
    struct mapped_file mapped = {.path = strings_text(&editor->paths, index).data,
                                 .inode = mapping->inode,
                                 .generation = mapping->generation,
                                 .pid = mapping->pid};
    int64_t modified = is_vdso ? 0 : mapped_file_modified(&mapped);
    bool is_known = !is_first && noted->inode == mapped.inode &&
                    noted->generation == mapped.generation &&
                    (noted->modified == modified || !modified);
    if (is_known)
        return;
    *noted = (struct noted_file){mapped.inode, mapped.generation, modified, noted->id};
    if (is_vdso)
        add_vdso_id(mapping, out);
    else
        add_file_id(editor, mapping, &mapped, noted, out);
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
             perf_mapping_read(&mapping, &editor->events, record, body))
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
    ARRAY_FREE(editor->files);
}
