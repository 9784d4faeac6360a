#ifndef NCFLAME_OUTPUT_FOLDED_H
#define NCFLAME_OUTPUT_FOLDED_H

#include "output/sink.h"
#include "query/analysis.h"

/* Writes the stacks in byte order. A comparison has two weights on a line: before and after. */
void folded_write(struct sink *sink, const struct analysis *analysis);

#endif
