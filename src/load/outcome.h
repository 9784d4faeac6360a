/* What is said of an input once it has been read: that it is empty, cut off, or has stray lines. */
#ifndef NCFLAME_LOAD_OUTCOME_H
#define NCFLAME_LOAD_OUTCOME_H

#include "formats/context.h"

bool outcome_has_samples(const struct reader_context *context);

/*
 * Adds the warnings. Fails without samples, and under --strict if the input is cut off.
 * `names_lines` tells whether line numbers mean anything to the user.
 */
bool outcome_conclude(struct reader_context *context, bool names_lines);

void outcome_warn_of_skipped_lines(struct reader_context *context);

#endif
