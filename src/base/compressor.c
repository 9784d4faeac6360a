#include "base/compressor.h"

#include "base/memory.h"
#include "base/system/file.h"

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#define PIECE_SIZE ((size_t)64 * 1024)

struct codec {
    void *(*open)(bool fast);
    void (*run)(void *state, struct span bytes, enum compressor_flush flush, struct buffer *out);
    void (*close)(void *state);
};

struct compressor {
    const struct codec *codec;
    void *state;
    struct buffer out;
};

#ifdef HAVE_ZLIB

static void *gzip_open(bool fast)
{
    enum {
        GZIP_WINDOW = 16 + MAX_WBITS
    };
    z_stream *stream = allocate(1, sizeof *stream);
    if (deflateInit2(stream, fast ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                     MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        memory_exhausted();
    return stream;
}

static void gzip_run(void *state, struct span bytes, enum compressor_flush flush,
                     struct buffer *out)
{
    static const int modes[] = {
        [FLUSH_READY] = Z_NO_FLUSH, [FLUSH_ALL] = Z_SYNC_FLUSH, [FLUSH_END] = Z_FINISH};
    z_stream *stream = state;
    stream->next_in = (const Bytef *)bytes.data;
    stream->avail_in = (uInt)bytes.length;
    do {
        stream->next_out = (Bytef *)buffer_reserve(out, PIECE_SIZE);
        stream->avail_out = PIECE_SIZE;
        deflate(stream, modes[flush]);
        out->length += PIECE_SIZE - stream->avail_out;
    } while (stream->avail_out == 0);
}

static void gzip_close(void *state)
{
    deflateEnd(state);
    free(state);
}

#endif
#ifdef HAVE_ZSTD

/* With valid parameters, only an allocation can fail. */
static size_t zstd_checked(size_t result)
{
    if (ZSTD_isError(result))
        memory_exhausted();
    return result;
}

static void *zstd_open(bool fast)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        memory_exhausted();
    zstd_checked(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1));
    zstd_checked(
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, fast ? 1 : ZSTD_CLEVEL_DEFAULT));
    return context;
}

static void zstd_run(void *state, struct span bytes, enum compressor_flush flush,
                     struct buffer *out)
{
    static const ZSTD_EndDirective modes[] = {
        [FLUSH_READY] = ZSTD_e_continue, [FLUSH_ALL] = ZSTD_e_flush, [FLUSH_END] = ZSTD_e_end};
    ZSTD_inBuffer from = {bytes.data, bytes.length, 0};
    size_t unwritten = 0;
    do {
        ZSTD_outBuffer to = {buffer_reserve(out, PIECE_SIZE), PIECE_SIZE, 0};
        unwritten = zstd_checked(ZSTD_compressStream2(state, &to, &from, modes[flush]));
        out->length += to.pos;
    } while (from.pos < from.size || (unwritten && flush != FLUSH_READY));
}

static void zstd_close(void *state)
{
    ZSTD_freeCCtx(state);
}

#endif

/* NULL if there is none in this build. */
static const struct codec *codec_for(enum compression compression)
{
    switch (compression) {
#ifdef HAVE_ZLIB
    case COMPRESSION_GZIP: {
        static const struct codec gzip = {gzip_open, gzip_run, gzip_close};
        return &gzip;
    }
#endif
#ifdef HAVE_ZSTD
    case COMPRESSION_ZSTD: {
        static const struct codec zstd = {zstd_open, zstd_run, zstd_close};
        return &zstd;
    }
#endif
    default:
        return NULL;
    }
}

enum compression compression_take_ending(struct span *name)
{
    if (file_drop_ending(name, ".gz"))
        return COMPRESSION_GZIP;
    return file_drop_ending(name, ".zst") ? COMPRESSION_ZSTD : COMPRESSION_NONE;
}

bool compression_is_built_in(enum compression compression, struct error *error)
{
    bool gzip = compression == COMPRESSION_GZIP;
    return compression == COMPRESSION_NONE || codec_for(compression) ||
           FAIL(error,
                "this build cannot write %s; install %s and build again, or leave %s off the name",
                gzip ? "gzip" : "zstd", gzip ? "zlib1g-dev" : "libzstd-dev", gzip ? ".gz" : ".zst");
}

struct compressor *compressor_open(enum compression compression, bool fast)
{
    const struct codec *codec = codec_for(compression);
    if (!codec)
        return NULL;
    struct compressor *compressor = allocate(1, sizeof *compressor);
    *compressor = (struct compressor){.codec = codec, .state = codec->open(fast)};
    return compressor;
}

struct span compressor_run(struct compressor *compressor, struct span bytes,
                           enum compressor_flush flush)
{
    if (!compressor)
        return bytes;
    compressor->out.length = 0;
    compressor->codec->run(compressor->state, bytes, flush, &compressor->out);
    return buffer_span(&compressor->out);
}

void compressor_close(struct compressor *compressor)
{
    if (!compressor)
        return;
    compressor->codec->close(compressor->state);
    buffer_free(&compressor->out);
    free(compressor);
}
