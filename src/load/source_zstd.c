#include "load/source.h"

#ifdef HAVE_ZSTD

#include <zstd.h>

#include "base/memory.h"

struct zstd {
    struct source_filter filter;
    ZSTD_DStream *stream;
    bool in_frame;
    bool has_output; /* the library may hold output that did not fit */
};

static enum source_state read_zstd(struct source *source, struct buffer *out, struct error *error)
{
    struct zstd *zstd = (struct zstd *)source;
    struct span input = source_filter_input(&zstd->filter);
    if (input.length == 0 && !zstd->has_output) {
        enum source_state state = source_filter_refill(&zstd->filter, error);
        return state == SOURCE_END && zstd->in_frame ? SOURCE_CUT : state;
    }
    ZSTD_inBuffer from = {input.data, input.length, 0};
    ZSTD_outBuffer to = {buffer_reserve(out, SOURCE_BLOCK), SOURCE_BLOCK, 0};
    size_t result = ZSTD_decompressStream(zstd->stream, &to, &from);
    if (ZSTD_isError(result)) {
        error_set(error, "cannot decompress the zstd data (%s); try 'zstd -dc' on it",
                  ZSTD_getErrorName(result));
        return SOURCE_FAILED;
    }
    zstd->filter.used += from.pos;
    out->length += to.pos;
    zstd->in_frame = result != 0;
    zstd->has_output = zstd->in_frame && to.pos == to.size;
    return SOURCE_MORE;
}

static void close_zstd(struct source *source)
{
    ZSTD_freeDStream(((struct zstd *)source)->stream);
    source_filter_close(source);
}

struct source *source_zstd(struct source *inner, struct buffer *head, struct error *error)
{
    (void)error;
    struct zstd *zstd = allocate(1, sizeof *zstd);
    zstd->stream = ZSTD_createDStream();
    if (!zstd->stream)
        memory_exhausted();
    ZSTD_initDStream(zstd->stream);
    source_filter_init(&zstd->filter, inner, head);
    zstd->filter.source.read = read_zstd;
    zstd->filter.source.close = close_zstd;
    return &zstd->filter.source;
}

#else

struct source *source_zstd(struct source *inner, struct buffer *head, struct error *error)
{
    (void)inner;
    (void)head;
    error_set(error, "this build cannot read zstd; pipe the file through 'zstd -dc'");
    return NULL;
}

#endif
