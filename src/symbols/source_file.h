/* The source files that a profile names, which may be anything or absent. */
#ifndef NCFLAME_SYMBOLS_SOURCE_FILE_H
#define NCFLAME_SYMBOLS_SOURCE_FILE_H

#include "base/buffer.h"
#include "base/memory.h"
#include "model/profile.h"

#define MAX_SOURCE_MAPS 16
#define LARGEST_SOURCE ((size_t)16 * 1024 * 1024)

/* Each is "FROM=TO", and borrowed. */
struct source_maps {
    const char *items[MAX_SOURCE_MAPS];
    size_t count;
};

/* All zeros is a file that was not found. */
struct source_file {
    struct buffer path; /* where it was found */
    int64_t modified;   /* in nanoseconds since 1970 */
    struct buffer text;
    ARRAY(struct span) lines;
};

/*
 * Looks for a regular file of a sane size: through the maps, under the input's --symfs, at `name`
 * itself, and if that is relative beside the input.
 */
bool source_file_open(struct source_file *file, struct span name, const struct source_maps *maps,
                      const struct input *input);

void source_file_free(struct source_file *file);

#endif
