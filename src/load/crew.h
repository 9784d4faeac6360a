/*
 * Threads that read the slices of a regular file side by side, each into a profile of its own.
 * Their parcels are added to the real profile in the file's order, so the result is that of one
 * reader. At any trouble the crew just ends, and leaves it to that reader to meet it again and
 * report it. So does the file's end, which may be cut off.
 */
#ifndef NCFLAME_LOAD_CREW_H
#define NCFLAME_LOAD_CREW_H

#include "load/slice.h"

enum crew_state {
    CREW_MORE,
    CREW_WAIT, /* until crew_fd() is readable */
    CREW_ENDED,
};

/* The bytes in a slice, but for the rest of its last sample. */
size_t crew_slice_size(const struct read_options *options);

/* How many threads the options and the memory limit allow for so many bytes. */
unsigned crew_size(const struct read_options *options, uint64_t bytes);

/* `rest` starts at a sample and ends with the file. NULL if no thread can be started. */
struct crew *crew_start(struct intake *intake, const struct format *format, struct slice rest,
                        unsigned size);

/* Adds the next slice to the intake, if it is ready. */
enum crew_state crew_step(struct crew *crew);

int crew_fd(const struct crew *crew);

/* The offset in the file up to which the intake has everything. */
uint64_t crew_position(const struct crew *crew);

/* Waits for the threads to finish the slices that they are on, and drops those. */
void crew_free(struct crew *crew);

#endif
