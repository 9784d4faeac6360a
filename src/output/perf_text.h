#ifndef NCFLAME_OUTPUT_PERF_TEXT_H
#define NCFLAME_OUTPUT_PERF_TEXT_H

#include "model/profile.h"
#include "output/sink.h"

/*
 * Writes the samples of a perf recording as `perf script` would, with their times and threads.
 * Unlike perf.data, the text needs neither perf nor the programs to be opened again.
 */
void perf_text_write(struct sink *sink, const struct profile *profile, uint32_t input);

#endif
