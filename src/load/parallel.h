/*
 * Shares the slices of a regular file between the stream's reader and workers, each of which reads
 * into a profile of its own. Their batches are added to the real profile in the file's order, so
 * the result is that of one reader. At any trouble in a worker the parallel loader just ends, and
 * leaves it to that reader to meet it again and report it. So does the file's end, which may be
 * cut off.
 */
#ifndef NCFLAME_LOAD_PARALLEL_H
#define NCFLAME_LOAD_PARALLEL_H

#include "load/slice.h"

enum parallel_state {
    PARALLEL_MORE,
    PARALLEL_WAIT, /* until parallel_fd() is readable */
    PARALLEL_ENDED,
    PARALLEL_FAILED, /* the stream's reader has set its error */
};

/* The bytes in a slice, but for the rest of its last sample. */
size_t parallel_slice_size(const struct read_options *options);

/* How many threads, this one included, the options and the memory limit allow for so many bytes. */
unsigned parallel_jobs(const struct read_options *options, uint64_t bytes);

/* `rest` is what `reader` has not been fed of the file. NULL if no thread can be started. */
struct parallel_loader *parallel_start(struct reader_context *context, const struct format *format,
                                       void *reader, struct slice rest, unsigned jobs);

/* Adds the next slice to the context, if it is ready. */
enum parallel_state parallel_step(struct parallel_loader *parallel);

int parallel_fd(const struct parallel_loader *parallel);

/* The offset in the file up to which the context has everything. */
uint64_t parallel_position(const struct parallel_loader *parallel);

/* Waits for the threads to finish the slices that they are on, and drops those. */
void parallel_free(struct parallel_loader *parallel);

#endif
