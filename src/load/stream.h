/* One input on its way into a profile: decoded, recognised, and handed to a reader. */
#ifndef NCFLAME_LOAD_STREAM_H
#define NCFLAME_LOAD_STREAM_H

#include "load/parallel.h"
#include "load/source.h"

#define MAX_LINE_LENGTH ((size_t)16 * 1024 * 1024)

enum load_state {
    LOAD_MORE, /* step again */
    LOAD_WAIT, /* step again when the descriptor is readable */
    LOAD_DONE,
    LOAD_FAILED,
};

struct stream {
    struct source *source;
    unsigned layers; /* of filters over the first source */
    bool decoded;    /* no more filters are needed */
    bool converted;  /* the lines come from perf, so their numbers mean nothing to the user */
    const struct format *format;
    void *reader;
    struct buffer bytes; /* not yet fed */
    size_t scanned;      /* so many of them hold no line end, or have failed detection */
    uint64_t bytes_read; /* after decoding */
    uint64_t next_memory_check;
    bool copying;         /* the context's file is a temporary copy */
    bool stepping;        /* the input is all there, and the reader works on it */
    struct buffer replay; /* all that was fed, while the reader may yet leave it to perf */
    struct parallel_loader *parallel; /* reads in its place for now; or NULL */
    bool threads_considered;
    struct reader_context context;
};

/* Takes over `source`. The stream must stay where it is until it is closed. */
void stream_open(struct stream *stream, struct source *source, struct reader_context context);

/* Handles one block without waiting. An error names the input and the line. */
enum load_state stream_step(struct stream *stream, struct error *error);

/* What to wait for after LOAD_WAIT. */
int stream_fd(const struct stream *stream);

/* Ends the input early, keeping the samples that are whole. */
void stream_stop(struct stream *stream);

void stream_close(struct stream *stream);

#endif
