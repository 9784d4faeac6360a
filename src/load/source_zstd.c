#include "load/source.h"

#include "formats/context.h"

enum {
    MAGIC_SIZE = 4
};

/* Whether the bytes, which may be too few, agree with a frame's magic number. */
static bool may_start_frame(struct span bytes)
{
    struct span head = span_head(bytes, MAGIC_SIZE);
    if (span_equal(head, span_head(SPAN("\x28\xb5\x2f\xfd"), head.length)))
        return true;
    return (head.data[0] & 0xf0) == 0x50 &&
           span_equal(span_from(head, 1), span_head(SPAN("\x2a\x4d\x18"), head.length - 1));
}

bool starts_zstd_frame(struct span bytes)
{
    return bytes.length >= MAGIC_SIZE && may_start_frame(bytes);
}

#ifdef HAVE_ZSTD

#include <zstd.h>
#include <zstd_errors.h>

#include "base/memory.h"
#include "base/number.h"

struct zstd {
    struct source_filter filter;
    struct reader_context *context;
    ZSTD_DStream *stream;
    bool in_frame;
    bool has_output; /* the library may hold output that did not fit */
};

/* The library allocates the whole window that a frame's header asks for. */
static bool check_result(const struct zstd *zstd, size_t result, struct error *error)
{
    uint64_t limit = zstd->context->options->budget.limit;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ||
        (limit && ZSTD_sizeof_DStream(zstd->stream) > limit))
        return FAIL(error,
                    "its zstd window needs more than the memory limit of %s; raise --max-memory, "
                    "or pipe it through 'zstd -dc --long=31'",
                    format_amount((double)limit, UNIT_BYTES).text);
    return !ZSTD_isError(result) ||
           FAIL(error, "cannot decompress the zstd data (%s); try 'zstd -dc' on it",
                ZSTD_getErrorName(result));
}

static enum source_state decompress_some(struct zstd *zstd, struct buffer *out, struct error *error)
{
    struct span input = source_filter_input(&zstd->filter);
    ZSTD_inBuffer from = {input.data, input.length, 0};
    ZSTD_outBuffer to = {buffer_reserve(out, SOURCE_BLOCK), SOURCE_BLOCK, 0};
    size_t result = ZSTD_decompressStream(zstd->stream, &to, &from);
    if (!check_result(zstd, result, error))
        return SOURCE_FAILED;
    zstd->filter.used += from.pos;
    out->length += to.pos;
    zstd->in_frame = result != 0;
    zstd->has_output = zstd->in_frame && to.pos == to.size;
    return SOURCE_MORE;
}

static enum source_state read_zstd(struct source *source, struct buffer *out, struct error *error)
{
    struct zstd *zstd = (struct zstd *)source;
    if (!zstd->in_frame)
        source_filter_skip_padding(&zstd->filter);
    struct span input = source_filter_input(&zstd->filter);
    if (!zstd->in_frame && !may_start_frame(input))
        return source_end_at_trailer(zstd->context, "zstd", error);
    if (input.length < (zstd->in_frame ? 1 : MAGIC_SIZE) && !zstd->has_output) {
        enum source_state state = source_filter_refill(&zstd->filter, error);
        return state == SOURCE_END && (zstd->in_frame || input.length) ? SOURCE_CUT : state;
    }
    return decompress_some(zstd, out, error);
}

static void close_zstd(struct source *source)
{
    ZSTD_freeDStream(((struct zstd *)source)->stream);
    source_filter_close(source);
}

struct source *source_zstd(struct source *inner, struct buffer *head,
                           struct reader_context *context)
{
    struct zstd *zstd = allocate(1, sizeof *zstd);
    zstd->stream = ZSTD_createDStream();
    if (!zstd->stream)
        memory_exhausted();
    ZSTD_initDStream(zstd->stream);
    /* By default it refuses windows over 128 MiB, which `zstd --long=28` and up ask for. */
    ZSTD_DCtx_setParameter(zstd->stream, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    source_filter_init(&zstd->filter, inner, head);
    zstd->context = context;
    zstd->filter.source.read = read_zstd;
    zstd->filter.source.close = close_zstd;
    return &zstd->filter.source;
}

#else

struct source *source_zstd(struct source *inner, struct buffer *head,
                           struct reader_context *context)
{
    (void)inner;
    (void)head;
    error_set(&context->error, "this build cannot read zstd; pipe the file through 'zstd -dc'");
    return NULL;
}

#endif
