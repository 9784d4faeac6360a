#include "formats/perf_data/framing.h"

#include <inttypes.h>

#include "base/memory.h"

#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#define MOST_TRACING_DATA ((uint64_t)16 * 1024 * 1024)
#define DECOMPRESSED_BLOCK ((size_t)256 * 1024)

static void drop_used(struct record_run *run)
{
    buffer_splice(&run->bytes, 0, run->used, SPAN(""));
    run->used = 0;
}

uint64_t record_payload_size(const struct perf_record *record)
{
    struct span body = span_from(record->bytes, sizeof record->header);
    uint32_t size = 0;
    if (record->header.type == RECORD_AUXTRACE && word_count(body))
        return word_at(body, 0);
    /* An old simpleperf counts the payload in the record's size. */
    if (record->header.type != RECORD_TRACING_DATA || body.length < sizeof size ||
        body.length > sizeof(uint64_t))
        return 0;
    memcpy(&size, body.data, sizeof size);
    return ((uint64_t)size + 7) / 8 * 8;
}

static enum framing_result take_record(struct record_run *run, struct perf_record *record)
{
    size_t skipped = (size_t)MIN(run->to_skip, run->bytes.length - run->used);
    run->used += skipped;
    run->to_skip -= skipped;
    struct span rest = span_from(buffer_span(&run->bytes), run->used);
    if (rest.length < sizeof record->header)
        return FRAMING_NEEDS_MORE;
    memcpy(&record->header, rest.data, sizeof record->header);
    if (record->header.size < sizeof record->header)
        return FRAMING_DAMAGED;
    if (rest.length < record->header.size)
        return FRAMING_NEEDS_MORE;
    record->bytes = span_head(rest, record->header.size);
    uint64_t payload = record->header.type == RECORD_SAMPLE ? 0 : record_payload_size(record);
    size_t kept = record->header.type == RECORD_TRACING_DATA && payload <= MOST_TRACING_DATA
                      ? (size_t)payload
                      : 0;
    if (rest.length < record->header.size + kept)
        return FRAMING_NEEDS_MORE;
    record->bytes.length += kept;
    run->used += record->bytes.length;
    run->to_skip = payload - kept;
    return FRAMING_RECORD;
}

#ifdef HAVE_ZSTD
static bool decompress(struct framing *framing, struct error *error)
{
    if (!framing->decompressor && !(framing->decompressor = ZSTD_createDStream()))
        memory_exhausted();
    drop_used(&framing->inner);
    ZSTD_inBuffer from = {framing->compressed.data, framing->compressed.length, 0};
    ZSTD_outBuffer to = {buffer_reserve(&framing->inner.bytes, DECOMPRESSED_BLOCK),
                         DECOMPRESSED_BLOCK, 0};
    size_t result = ZSTD_decompressStream(framing->decompressor, &to, &from);
    if (ZSTD_isError(result))
        return FAIL(error, "a record cannot be decompressed (%s)", ZSTD_getErrorName(result));
    framing->compressed = span_from(framing->compressed, from.pos);
    framing->inner.bytes.length += to.pos;
    framing->may_have_output = to.pos == to.size;
    return true;
}
#else
static bool decompress(struct framing *framing, struct error *error)
{
    (void)framing;
    return FAIL(error, "this build cannot read zstd; build it with libzstd-dev, or use --via-perf");
}
#endif

static bool take_compressed(struct framing *framing, const struct perf_record *record,
                            struct error *error)
{
    struct span body = span_from(record->bytes, sizeof record->header);
    framing->compressed = body;
    if (record->header.type == RECORD_COMPRESSED)
        return true;
    /* This kind states its length, and is padded. */
    if (word_count(body) == 0 || word_at(body, 0) > body.length - sizeof(uint64_t))
        return FAIL(error, "a compressed record is longer than its size");
    framing->compressed = span_head(span_from(body, sizeof(uint64_t)), (size_t)word_at(body, 0));
    return true;
}

static enum framing_result report_damage(const struct framing *framing, struct error *error)
{
    error_locate(error, "perf data, byte %" PRIu64, framing->offset);
    return FRAMING_DAMAGED;
}

/* Hands any gap on to the record that was taken last. */
static void attach_gap(struct framing *framing, struct perf_record *record)
{
    if (framing->gap.size == 0)
        return;
    framing->taken_gap = framing->gap;
    framing->taken_gap.start =
        framing->outer.bytes.data + framing->outer.used - (framing->offset - framing->gap.offset);
    framing->gap.size = 0;
    record->gap = &framing->taken_gap;
}

enum framing_result framing_next(struct framing *framing, struct perf_record *record,
                                 struct error *error)
{
    record->gap = NULL;
    for (;;) {
        enum framing_result result =
            framing->inner.bytes.length ? take_record(&framing->inner, record) : FRAMING_NEEDS_MORE;
        record->was_compressed = result != FRAMING_NEEDS_MORE;
        if (!record->was_compressed && (framing->compressed.length || framing->may_have_output)) {
            if (!decompress(framing, error))
                return report_damage(framing, error);
            continue;
        }
        if (!record->was_compressed) {
            size_t used = framing->outer.used;
            result = take_record(&framing->outer, record);
            framing->offset += framing->outer.used - used;
        }
        if (result == FRAMING_DAMAGED) {
            error_set(error, "a record is shorter than its own header");
            return report_damage(framing, error);
        }
        if (result == FRAMING_NEEDS_MORE)
            return result;
        record->offset = framing->offset - (record->was_compressed ? 0 : record->bytes.length);
        attach_gap(framing, record);
        if (record->was_compressed ||
            (record->header.type != RECORD_COMPRESSED && record->header.type != RECORD_COMPRESSED2))
            return FRAMING_RECORD;
        if (!take_compressed(framing, record, error))
            return report_damage(framing, error);
    }
}

void framing_make_room(struct framing *framing)
{
    drop_used(&framing->outer);
}

bool framing_peek(const struct framing *framing, struct perf_record *record)
{
    *record = (struct perf_record){
        .bytes = span_from(buffer_span(&framing->outer.bytes), framing->outer.used),
        .offset = framing->offset};
    if (record->bytes.length < sizeof record->header)
        return false;
    memcpy(&record->header, record->bytes.data, sizeof record->header);
    return true;
}

void framing_leave_gap(struct framing *framing, int fd, size_t size)
{
    struct buffer *bytes = &framing->outer.bytes;
    framing->gap = (struct file_gap){
        .size = size, .offset = framing->offset + (bytes->length - framing->outer.used), .fd = fd};
    buffer_reserve(bytes, size);
    bytes->length += size;
}

bool framing_is_partial(const struct framing *framing)
{
    return framing->outer.used < framing->outer.bytes.length || framing->outer.to_skip ||
           framing->inner.used < framing->inner.bytes.length;
}

void framing_free(struct framing *framing)
{
#ifdef HAVE_ZSTD
    ZSTD_freeDStream(framing->decompressor);
#endif
    buffer_free(&framing->outer.bytes);
    buffer_free(&framing->inner.bytes);
}
