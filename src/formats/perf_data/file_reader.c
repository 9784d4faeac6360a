/* A perf.data file, or the folder of `perf record --threads`, whose header is in "data". */
#include <sys/uio.h>
#include <unistd.h>

#include "base/number.h"
#include "base/system/file.h"
#include "formats/format.h"
#include "formats/perf_data/delivery.h"
#include "formats/perf_data/intake.h"

#define READ_BLOCK ((size_t)256 * 1024)
/* Of a sample: its fields, and the innermost frames of its stack. */
#define SAMPLE_HEAD ((size_t)1536)
/* Less is quicker to copy than to pass over. */
#define SMALLEST_GAP ((size_t)4096)
#define PROBE_DISTANCE ((uint64_t)1024 * 1024)
#define LARGEST_SECTION ((uint64_t)64 * 1024 * 1024)

enum {
    RECORDS_PER_STEP = 512,
    MOST_PARTS = 4096,
};

/* The records of one file. */
struct part {
    int fd;
    uint64_t next; /* offset to read */
    uint64_t end;
    uint64_t probed; /* up to here, `is_cached` holds */
    size_t block;    /* how much to read next */
    uint64_t newest; /* time among its records */
    bool is_cached;
    bool needs_more;
    bool ended;
    struct framing framing;
};

struct perf_file {
    struct session session;
    ARRAY(struct part) parts;
    uint64_t size; /* of all their records */
    uint64_t size_read;
    bool ended;
};

/* The header */

/* Empties `out` if the section is not all there. */
static bool read_section(const struct reader_context *context, struct perf_section section,
                         struct buffer *out)
{
    out->length = 0;
    if (section.offset > context->file_size ||
        section.size > MIN(context->file_size - section.offset, LARGEST_SECTION))
        return false;
    ssize_t got = pread(context->file, buffer_reserve(out, (size_t)section.size),
                        (size_t)section.size, (off_t)section.offset);
    out->length = got == (ssize_t)section.size ? (size_t)got : 0;
    return out->length == section.size;
}

static struct perf_section section_in(struct span bytes)
{
    return (struct perf_section){word_at(bytes, 0), word_at(bytes, 1)};
}

static bool read_events(struct session *session, const struct perf_file_header *header)
{
    struct reader_context *context = session->context;
    struct buffer table = {0};
    struct buffer ids = {0};
    if (header->attribute_size <= sizeof(struct perf_section) ||
        header->attribute_size > header->attributes.size ||
        header->attributes.size / header->attribute_size > MAX_EVENTS)
        return FAIL(&context->error,
                    "perf data, byte 16: the header's list of events makes no sense; record again");
    bool whole = read_section(context, header->attributes, &table);
    size_t size = (size_t)header->attribute_size - sizeof(struct perf_section);
    uint64_t id_bytes = 0;
    for (struct span rest = buffer_span(&table); whole && rest.length >= header->attribute_size;
         rest = span_from(rest, (size_t)header->attribute_size)) {
        whole = read_section(context, section_in(span_from(rest, size)), &ids) &&
                (id_bytes += ids.length) <= context->file_size;
        perf_events_add(&session->events, span_head(rest, size), buffer_span(&ids));
    }
    if (read_section(context, header->event_types, &table))
        feature_read_event_types(&session->features, buffer_span(&table));
    buffer_free(&table);
    buffer_free(&ids);
    return whole || FAIL(&context->error, "cut off before the first sample; copy the file again");
}

static bool has_feature(const struct perf_file_header *header, unsigned feature)
{
    return header->features[feature / 64] >> feature % 64 & 1;
}

static void read_features(struct session *session, const struct perf_file_header *header)
{
    struct reader_context *context = session->context;
    struct perf_section entry = {header->data.offset + header->data.size, sizeof entry};
    struct buffer bytes = {0};
    for (unsigned feature = 0; feature < PERF_FEATURES && !context->cut; feature++) {
        if (!has_feature(header, feature))
            continue;
        context->cut = !read_section(context, entry, &bytes);
        entry.offset += sizeof entry;
        struct perf_section section = context->cut ? entry : section_in(buffer_span(&bytes));
        context->cut |= section.offset > context->file_size ||
                        section.size > context->file_size - section.offset;
        if (feature_is_wanted(feature) && !context->cut && read_section(context, section, &bytes))
            feature_read(&session->features, feature, buffer_span(&bytes));
    }
    buffer_free(&bytes);
}

static void add_part(struct perf_file *file, int fd, uint64_t start, uint64_t end)
{
    ARRAY_PUSH(file->parts, (struct part){fd, start, end, .block = SAMPLE_HEAD, .needs_more = true,
                                          .framing.offset = start});
    ARRAY_PUSH(file->session.queue.files, fd);
    file->size += end - start;
}

/* Each of perf's threads has written its records to "data.N". */
static bool add_folder(struct perf_file *file)
{
    struct reader_context *context = file->session.context;
    struct buffer path = {0};
    struct stat status;
    unsigned expected = 0;
    for (unsigned number = 0; context->path && number < MOST_PARTS; number++) {
        path.length = 0;
        buffer_printf(&path, "%s.%u", context->path, number);
        int fd = file_open_regular(buffer_string(&path), &status);
        if (fd < 0)
            continue;
        if (number > expected)
            reader_warn(context, "data.%u is missing, with its samples; copy the whole folder",
                        expected);
        expected = number + 1;
        add_part(file, fd, 0, (uint64_t)status.st_size);
    }
    buffer_free(&path);
    file->session.ignores_rounds = true;
    return file->parts.count > 1 ||
           FAIL(&context->error, "its samples are in the files data.0, data.1 and so on; name the "
                                 "folder that holds them all");
}

static bool read_header(struct perf_file *file)
{
    struct reader_context *context = file->session.context;
    struct perf_file_header header;
    if (pread(context->file, &header, sizeof header, 0) != sizeof header)
        return FAIL(&context->error, "cut off before the first sample; copy the file again");
    file->session.dsos.times.created = file_birth(context->file, "");
    if (header.size != sizeof header)
        return reader_leave_to_perf(context, "a header of another size");
    if (!read_events(&file->session, &header))
        return false;
    if (has_feature(&header, FEATURE_AUXTRACE))
        return reader_leave_to_perf(context, "a hardware trace");

    uint64_t start = MIN(header.data.offset, context->file_size);
    uint64_t size = MIN(header.data.size, context->file_size - start);
    if (header.data.size == 0) {
        size = context->file_size - start;
        error_set(&context->cut_reason,
                  "perf record was killed or is still running; end it with Ctrl-C");
    }
    bool source_was_cut = context->cut;
    context->cut = size != header.data.size;
    read_features(&file->session, &header);
    context->cut |= source_was_cut;
    add_part(file, context->file, start, start + size);
    return !has_feature(&header, FEATURE_FOLDER) || add_folder(file);
}

/* The records */

/* The part that is furthest behind, so that few records wait; NULL when all have ended. */
static struct part *choose_part(const struct perf_file *file)
{
    struct part *chosen = NULL;
    for (size_t i = 0; i < file->parts.count; i++) {
        struct part *part = &file->parts.items[i];
        if (!part->ended && (!chosen || part->newest < chosen->newest))
            chosen = part;
    }
    return chosen;
}

/* The kernel does not read ahead of reads that leave gaps, so each would wait for the disk. */
static bool is_cached(struct part *part)
{
    if (part->next >= part->probed) {
        char byte = 0;
        part->probed = MIN(part->next + PROBE_DISTANCE, part->end);
        part->is_cached = preadv2(part->fd, &(struct iovec){&byte, 1}, 1, (off_t)part->probed - 1,
                                  RWF_NOWAIT) == 1;
    }
    return part->is_cached;
}

/*
 * If the bytes so far end within the copy of a stack, passes over the rest of that. Unwinding
 * seldom gets so far: a copy goes on past the outermost frame, and its room past the copy.
 */
static void skip_stack(struct perf_file *file, struct part *part)
{
    struct perf_record record;
    if (part->framing.gap.size || !framing_peek(&part->framing, &record) ||
        record.header.type != RECORD_SAMPLE || record.header.size > part->end - record.offset)
        return;
    struct wire_file head;
    struct error ignored;
    const struct perf_event *event = perf_events_of(&file->session.events, &record);
    size_t end =
        event ? perf_sample_stack_end(&event->attributes, record_body(&head, &record, &ignored))
              : 0;
    if (end < record.bytes.length + SMALLEST_GAP || end >= record.header.size || !is_cached(part))
        return;
    size_t size = end - record.bytes.length;
    framing_leave_gap(&part->framing, part->fd, size);
    part->next += size;
    file->size_read += size;
    part->block = record.header.size - end + SAMPLE_HEAD;
}

static void read_block(struct perf_file *file, struct part *part)
{
    struct buffer *bytes = &part->framing.outer.bytes;
    framing_make_room(&part->framing);
    skip_stack(file, part);
    size_t wanted = (size_t)MIN(part->block, part->end - part->next);
    part->block = MIN(2 * part->block, READ_BLOCK);
    ssize_t got = pread(part->fd, buffer_reserve(bytes, wanted), wanted, (off_t)part->next);
    part->ended = got <= 0;
    if (part->ended) {
        file->session.context->cut |= wanted > 0 || framing_is_partial(&part->framing);
        return;
    }
    bytes->length += (size_t)got;
    part->next += (uint64_t)got;
    file->size_read += (uint64_t)got;
}

static bool read_records(struct perf_file *file)
{
    struct session *session = &file->session;
    struct part *part = choose_part(file);
    file->ended = !part || session->damaged;
    if (file->ended) {
        queue_release_all(&session->queue);
        return true;
    }
    bool ok = true;
    uint64_t stop = part->next + READ_BLOCK;
    do {
        if (part->needs_more)
            read_block(file, part);
        ok = intake_read(session, &part->framing, (uint16_t)(part - file->parts.items + 1),
                         &part->needs_more);
    } while (ok && part->needs_more && !part->ended && part->next < stop);
    if (session->queue.entries.count)
        part->newest = MAX(part->newest, ARRAY_LAST(session->queue.entries).time);
    return ok;
}

static enum step_result step(void *reader)
{
    struct perf_file *file = reader;
    struct session *session = &file->session;
    bool ok = true;
    if (file->parts.count == 0)
        ok = read_header(file);
    else if (queue_has_due(&session->queue))
        ok = delivery_run(session, RECORDS_PER_STEP);
    else if (!file->ended)
        ok = read_records(file);
    else
        return delivery_finish(session) ? STEP_DONE : STEP_FAILED;

    double delivered = 1 - share_of((double)(session->queue.entries.count - session->queue.next),
                                    (double)session->queue.added);
    session->context->share =
        share_of((double)file->size_read, (double)file->size) * (0.2 + 0.8 * delivered);
    return ok ? STEP_MORE : STEP_FAILED;
}

static void *open_reader(struct reader_context *context)
{
    struct perf_file *file = allocate(1, sizeof *file);
    session_init(&file->session, context, false);
    return file;
}

static void remap_ids(void *reader, struct remap *remap)
{
    session_remap_ids(&((struct perf_file *)reader)->session, remap);
}

static void close_reader(void *reader)
{
    struct perf_file *file = reader;
    for (size_t i = 0; i < file->parts.count; i++) {
        if (i > 0)
            close(file->parts.items[i].fd);
        framing_free(&file->parts.items[i].framing);
    }
    ARRAY_FREE(file->parts);
    session_free(&file->session);
    free(file);
}

const struct format perf_file_format = {
    .name = "perf",
    .reading = READS_FILE,
    .open = open_reader,
    .step = step,
    .remap_ids = remap_ids,
    .close = close_reader,
};
