#include "load/source.h"

#include "formats/context.h"

#ifdef HAVE_ZLIB

#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"

struct gzip {
    struct source_filter filter;
    struct reader_context *context;
    z_stream stream;
    bool in_member;  /* files joined with cat have several */
    bool has_output; /* zlib may hold output that did not fit */
};

static enum source_state inflate_some(struct gzip *gzip, struct buffer *out, struct error *error)
{
    struct span input = source_filter_input(&gzip->filter);
    z_stream *stream = &gzip->stream;
    stream->next_in = (const Bytef *)input.data;
    stream->avail_in = (uInt)input.length;
    stream->next_out = (Bytef *)buffer_reserve(out, SOURCE_BLOCK);
    stream->avail_out = SOURCE_BLOCK;
    int result = inflate(stream, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR)
        memory_exhausted();
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
        error_set(error, "damaged gzip data (%s); copy the file again",
                  stream->msg ? stream->msg : "no reason given");
        return SOURCE_FAILED;
    }
    gzip->filter.used += input.length - stream->avail_in;
    out->length += SOURCE_BLOCK - stream->avail_out;
    gzip->in_member = result != Z_STREAM_END;
    gzip->has_output = gzip->in_member && stream->avail_out == 0;
    if (!gzip->in_member)
        inflateReset(stream);
    return SOURCE_MORE;
}

static enum source_state read_gzip(struct source *source, struct buffer *out, struct error *error)
{
    struct gzip *gzip = (struct gzip *)source;
    if (!gzip->in_member)
        source_filter_skip_padding(&gzip->filter);
    struct span input = source_filter_input(&gzip->filter);
    bool half_magic = !gzip->in_member && span_is(input, "\x1f");
    if ((input.length == 0 && !gzip->has_output) || half_magic) {
        enum source_state state = source_filter_refill(&gzip->filter, error);
        return state == SOURCE_END && (gzip->in_member || half_magic) ? SOURCE_CUT : state;
    }
    if (!gzip->in_member && !span_starts(input, GZIP_MAGIC))
        return source_end_at_trailer(gzip->context, "gzip", error);
    return inflate_some(gzip, out, error);
}

static void close_gzip(struct source *source)
{
    inflateEnd(&((struct gzip *)source)->stream);
    source_filter_close(source);
}

struct source *source_gzip(struct source *inner, struct buffer *head,
                           struct reader_context *context)
{
    struct gzip *gzip = allocate(1, sizeof *gzip);
    if (inflateInit2(&gzip->stream, 16 + MAX_WBITS) != Z_OK)
        memory_exhausted();
    source_filter_init(&gzip->filter, inner, head);
    gzip->context = context;
    gzip->filter.source.read = read_gzip;
    gzip->filter.source.close = close_gzip;
    return &gzip->filter.source;
}

#else

struct source *source_gzip(struct source *inner, struct buffer *head,
                           struct reader_context *context)
{
    (void)inner;
    (void)head;
    error_set(&context->error, "this build cannot read gzip; pipe the file through 'gzip -dc'");
    return NULL;
}

#endif
