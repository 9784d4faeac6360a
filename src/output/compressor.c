#include "output/compressor.h"

#include "base/memory.h"

#ifdef HAVE_ZLIB

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW = 16 + MAX_WBITS,
    PIECE_SIZE = 64 * 1024,
};

struct compressor {
    z_stream stream;
    struct buffer spare;
};

bool compressor_exists(struct error *error)
{
    (void)error;
    return true;
}

struct compressor *compressor_open(void)
{
    struct compressor *compressor = allocate(1, sizeof *compressor);
    if (deflateInit2(&compressor->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                     MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        memory_exhausted();
    return compressor;
}

void compressor_run(struct compressor *compressor, struct buffer *bytes, bool last)
{
    z_stream *stream = &compressor->stream;
    struct buffer out = compressor->spare;
    out.length = 0;
    stream->next_in = (const Bytef *)bytes->data;
    stream->avail_in = (uInt)bytes->length;
    do {
        stream->next_out = (Bytef *)buffer_reserve(&out, PIECE_SIZE);
        stream->avail_out = PIECE_SIZE;
        deflate(stream, last ? Z_FINISH : Z_NO_FLUSH);
        out.length += PIECE_SIZE - stream->avail_out;
    } while (stream->avail_out == 0);
    compressor->spare = *bytes;
    *bytes = out;
}

void compressor_close(struct compressor *compressor)
{
    if (!compressor)
        return;
    deflateEnd(&compressor->stream);
    buffer_free(&compressor->spare);
    free(compressor);
}

#else

bool compressor_exists(struct error *error)
{
    return FAIL(error, "this build cannot write gzip; install zlib1g-dev and build again, or write "
                       "a .perf file");
}

struct compressor *compressor_open(void)
{
    return NULL;
}

void compressor_run(struct compressor *compressor, struct buffer *bytes, bool last)
{
    (void)compressor, (void)bytes, (void)last;
}

void compressor_close(struct compressor *compressor)
{
    (void)compressor;
}

#endif
