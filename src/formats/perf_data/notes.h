/* What ncflame's recorder says that perf.data has no field for. A note is the body of a record that
 * ends a round, where perf and other readers look for none. */
#ifndef NCFLAME_FORMATS_PERF_DATA_NOTES_H
#define NCFLAME_FORMATS_PERF_DATA_NOTES_H

#include "formats/context.h"

/* Appends a record with the facts that are known. It also ends a round. */
void notes_append_facts(struct buffer *out, const struct recording *facts);

/* Takes the body of any record that ends a round. */
void notes_read(struct reader_context *context, struct span body);

#endif
