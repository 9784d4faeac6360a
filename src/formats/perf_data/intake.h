/* Records in the order of the file: checks each, and queues those that have a time. */
#ifndef NCFLAME_FORMATS_PERF_DATA_INTAKE_H
#define NCFLAME_FORMATS_PERF_DATA_INTAKE_H

#include "formats/perf_data/session.h"

/*
 * Takes in records until some are due, or there are no more bytes; then it sets `needs_more`.
 * `file` is the queue's number for their file. On failure, it has set the context's error.
 */
bool intake_read(struct session *session, struct framing *framing, uint16_t file, bool *needs_more);

#endif
