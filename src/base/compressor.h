/* Writes gzip and zstd. */
#ifndef NCFLAME_BASE_COMPRESSOR_H
#define NCFLAME_BASE_COMPRESSOR_H

#include "base/error.h"

enum compression {
    COMPRESSION_NONE,
    COMPRESSION_GZIP,
    COMPRESSION_ZSTD,
};

/* How much of the compressed form is wanted now. */
enum compressor_flush {
    FLUSH_READY, /* what is ready */
    FLUSH_ALL,   /* enough to decompress all input so far */
    FLUSH_END,   /* that, and the end of the stream */
};

/* The compression that a file's name asks for. Takes its ending, .gz or .zst, off the name. */
enum compression compression_take_ending(struct span *name);

static inline enum compression compression_for_path(const char *path)
{
    struct span name = span_of(path);
    return compression_take_ending(&name);
}

/* Fails if this build lacks the library. */
bool compression_is_built_in(enum compression compression, struct error *error);

/* NULL for none, and for one that is not built in. `fast` is for keeping up with a recording. */
struct compressor *compressor_open(enum compression compression, bool fast);

/* The result lasts until the next call. A NULL compressor returns the bytes as they are. */
struct span compressor_run(struct compressor *compressor, struct span bytes,
                           enum compressor_flush flush);

/* Takes NULL too. */
void compressor_close(struct compressor *compressor);

#endif
