/* The result of a comparison or of a heap profile in one sentence: "5.2× less CPU time; mostly
 * Params::get". */
#ifndef NCFLAME_LAYOUT_HEADLINE_H
#define NCFLAME_LAYOUT_HEADLINE_H

#include "query/compare/changes.h"

static inline bool headline_exists(const struct analysis *analysis)
{
    return analysis->comparison || analysis->selection.block_event;
}

/* Shortens the names, and then leaves them out, to fit in `columns`. */
void headline_append_within(struct buffer *out, const struct analysis *analysis,
                            const struct changes *changes, int columns);

/* For a report, which has the room. */
void headline_append(struct buffer *out, const struct analysis *analysis);

#endif
