#ifndef NCFLAME_OUTPUT_PERF_TEXT_H
#define NCFLAME_OUTPUT_PERF_TEXT_H

#include "output/excerpt.h"
#include "output/sink.h"

/*
 * Writes samples as `perf script` would, and fails for one that has no thread or no time. The text
 * cannot tell an interval from an instant, so those are left out unless `intervals` is set.
 */
bool perf_text_write(struct sink *sink, const struct excerpt *excerpt, bool intervals,
                     struct error *error);

#endif
