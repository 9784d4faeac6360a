/* The bytes of a recording that this process is making. */
#ifndef NCFLAME_LOAD_LIVE_SOURCE_H
#define NCFLAME_LOAD_LIVE_SOURCE_H

#include "formats/context.h"
#include "load/source.h"

struct live_source {
    struct source source;  /* closing it stops the recording */
    const char *saved_as;  /* or NULL */
    struct buffer unsaved; /* what the reader has made for that file since the last `update` */
    struct file_copies *copies;

    /* Before the first read and after each: tells the reader what the bytes do not. */
    void (*update)(struct live_source *live, struct reader_context *context);
    /* Whether its samples are in the saved file, or will be. */
    bool (*is_saving)(const struct live_source *live);
};

#endif
