/* A part of a buffer that was left in its file, as little of it is likely to be needed. */
#ifndef NCFLAME_BASE_SYSTEM_FILE_GAP_H
#define NCFLAME_BASE_SYSTEM_FILE_GAP_H

#include "base/span.h"

struct file_gap {
    char *start;
    size_t size;        /* 0 once it is filled */
    uint64_t offset;    /* of its bytes in the file */
    int fd;             /* borrowed */
    struct span window; /* the part that has been read */
    bool failed;        /* the file no longer had what was needed, so zeros stand for it */
};

void file_gap_read(struct file_gap *gap, struct span needed);

/* Makes these bytes of the buffer valid. `gap` may be NULL. */
static inline void file_gap_need(struct file_gap *gap, struct span needed)
{
    if (gap && gap->size && needed.data + needed.length > gap->start)
        file_gap_read(gap, needed);
}

#endif
