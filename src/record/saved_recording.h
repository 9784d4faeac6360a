/*
 * The file of `record --save`. Nothing old is touched until there is something new to keep. From
 * then on it is written in place, so that no crash can lose what has been recorded.
 */
#ifndef NCFLAME_RECORD_SAVED_RECORDING_H
#define NCFLAME_RECORD_SAVED_RECORDING_H

#include "base/compressor.h"

/* All zeros saves nothing. */
struct saved_recording {
    const char *path;   /* borrowed */
    struct buffer held; /* until it is begun */
    bool begun;
    bool ended;
    struct compressor *compressor; /* or NULL */
    int fd;
    int failure;       /* errno */
    bool old_is_stuck; /* the file that was there could not be set aside */
};

/* Only checks that the file can be made. */
bool saved_recording_init(struct saved_recording *saved, const char *path, struct error *error);

/* Whether an old file is in its place. */
bool saved_recording_would_replace(const struct saved_recording *saved);

/* Makes the file, unless that is done. As with perf, one of that name becomes NAME.old. */
void saved_recording_begin(struct saved_recording *saved);

void saved_recording_write(struct saved_recording *saved, struct span bytes);

/* No more bytes will come, so a compressed file can be completed. */
void saved_recording_end(struct saved_recording *saved);

/* Fails if anything could not be written. */
bool saved_recording_close(struct saved_recording *saved, struct error *error);

#endif
