/* A stretch of a regular file that holds whole samples, so that it can be read by itself. */
#ifndef NCFLAME_LOAD_SLICE_H
#define NCFLAME_LOAD_SLICE_H

#include "formats/format.h"

struct slice {
    int fd;
    uint64_t start;
    uint64_t end;
};

/*
 * Moves the slice's end forward to the start of a sample. False if there is none within `reach`
 * bytes. `scratch` is any buffer.
 */
bool slice_extend(struct slice *slice, const struct format *format, size_t reach,
                  struct buffer *scratch);

enum slice_result {
    SLICE_FED,
    SLICE_UNREADABLE, /* the file changed or failed */
    SLICE_REFUSED,    /* by the reader, which has set its error */
};

/* Feeds a slice to a reader, and moves the slice's start past the lines that were fed. */
enum slice_result slice_feed(struct slice *slice, const struct format *format, void *reader,
                             struct buffer *scratch);

#endif
