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

/* Feeds a slice to a reader and has it finish its last sample. It can be fed again after that. */
bool slice_feed(struct slice slice, const struct format *format, void *reader, struct error *error,
                struct buffer *scratch);

#endif
