/* Where output goes. A regular file is replaced only once the new one is complete. */
#ifndef NCFLAME_OUTPUT_SINK_H
#define NCFLAME_OUTPUT_SINK_H

#include "base/compressor.h"
#include "base/progress.h"

struct sink {
    int fd;
    bool standard;
    bool terminal;
    bool keeps_old;          /* as NAME.old, the file that it replaces */
    struct buffer name;      /* for messages */
    struct buffer target;    /* what `temporary` becomes */
    struct buffer temporary; /* empty when writing directly */
    struct buffer pending;
    struct compressor *compressor; /* or NULL */
    int failure;                   /* errno of the first write that failed */
    bool old_is_stuck;             /* the failure was to set the old file aside */
    struct progress *progress;     /* hears of each write, and may stop them; or NULL */
};

/* Whether `path`, which may be NULL, means standard output. */
bool sink_is_standard(const char *path);

/* A name that ends in .gz or .zst is compressed. After a failure there is nothing to close. */
bool sink_open(struct sink *sink, const char *path, struct error *error);

/* Failures are kept for sink_close() to report. */
void sink_write(struct sink *sink, struct span bytes);
void sink_printf(struct sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writes a line that holds users' text, and its line end. A terminal gets it escaped. */
void sink_line(struct sink *sink, struct span line);

/* Writes what is pending, unless a compressor holds it back, so that sink_ok() speaks for all of
 * it. */
void sink_flush(struct sink *sink);

/* False once a write has failed or an interrupt has come, so that writers can stop early. */
bool sink_ok(const struct sink *sink);

/* Puts the output in place; or removes it, leaving any old file whole, and says why. */
bool sink_close(struct sink *sink, struct error *error);

/* Closes the sink without putting the output in place. */
void sink_abandon(struct sink *sink);

#endif
