/* Byte sources. They stack: a decompressor reads from a file, a decoder from the decompressor. */
#ifndef NCFLAME_LOAD_SOURCE_H
#define NCFLAME_LOAD_SOURCE_H

#include "base/error.h"

struct reader_context;

/* The most that one read appends. */
#define SOURCE_BLOCK ((size_t)128 * 1024)

enum source_state {
    SOURCE_MORE, /* read again; there may have been no bytes this time */
    SOURCE_WAIT, /* read again when `fd` is readable */
    SOURCE_END,
    SOURCE_CUT, /* ended, and the end is known to be missing */
    SOURCE_FAILED,
};

struct source {
    /* Appends to `out`, only when it returns SOURCE_MORE. Waits a moment at most. */
    enum source_state (*read)(struct source *source, struct buffer *out, struct error *error);
    /* Frees the source and all those beneath it. */
    void (*close)(struct source *source);
    int fd;
};

/* Reads `fd`, and closes it in the end. */
struct source *source_from_fd(int fd);

/* The common part of a source that transforms another. */
struct source_filter {
    struct source source;
    struct source *inner;
    struct buffer pending; /* read from `inner` */
    size_t used;           /* how much of `pending` is done with */
};

/* Takes over `inner`, and empties `head`, which holds what was read from it so far. */
void source_filter_init(struct source_filter *filter, struct source *inner, struct buffer *head);

static inline struct span source_filter_input(const struct source_filter *filter)
{
    return span_from(buffer_span(&filter->pending), filter->used);
}

/* Reads more from the inner source, keeping the input that is not used yet. */
enum source_state source_filter_refill(struct source_filter *filter, struct error *error);

/* Passes over zero bytes, with which tapes and block devices pad a file. */
void source_filter_skip_padding(struct source_filter *filter);

/* Ends a source at bytes that follow its compressed data: with a warning, or under --strict an
 * error. */
enum source_state source_end_at_trailer(struct reader_context *context, const char *compression,
                                        struct error *error);

/* Frees a filter that is the first member of its allocation. */
void source_filter_close(struct source *source);

/*
 * The filters, which take `inner` and `head` as above. Those that this build lacks take nothing
 * and return NULL, after setting the context's error.
 */
struct source *source_gzip(struct source *inner, struct buffer *head,
                           struct reader_context *context);
struct source *source_zstd(struct source *inner, struct buffer *head,
                           struct reader_context *context);
struct source *source_utf16(struct source *inner, struct buffer *head, struct error *error);

#define GZIP_MAGIC "\x1f\x8b"

/* Whether the bytes start a zstd frame, which may be one of the 16 kinds that are skipped. */
bool starts_zstd_frame(struct span bytes);

#endif
