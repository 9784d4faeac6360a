#ifndef NCFLAME_OUTPUT_FOLDED_H
#define NCFLAME_OUTPUT_FOLDED_H

#include "output/sink.h"
#include "render/presentation.h"

/* Writes the stacks in byte order. A comparison has two weights on a line: before and after. */
void folded_write(struct sink *sink, const struct analysis *analysis);

/* The same, for the stacks that pass through the presentation's zoom. */
bool folded_write_view(struct sink *sink, const struct analysis *analysis,
                       const struct presentation *show, struct error *error);

#endif
