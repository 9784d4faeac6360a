/* What ncflame's recorder says that perf.data has no field for. A note has the type
 * RECORD_EVENT_TYPE, which perf passes over since 3.12. */
#ifndef NCFLAME_FORMATS_PERF_DATA_NOTES_H
#define NCFLAME_FORMATS_PERF_DATA_NOTES_H

#include "formats/context.h"

#define LONGEST_NOTE_FIELD 8192U /* a record has less than 64 KiB */

/* Appends a record of texts, each ended by a NUL. The first tells its kind. */
void notes_append(struct buffer *out, const struct span *fields, size_t count);

/* Appends a record with the facts that are known. */
void notes_append_facts(struct buffer *out, const struct recording *facts);

/* Takes the body of any record of that type. False if it holds no facts. */
bool notes_read_facts(struct reader_context *context, struct span body);

#endif
