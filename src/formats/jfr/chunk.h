/* A JFR file is a series of chunks, each with its own types, constants and events. */
#ifndef NCFLAME_FORMATS_JFR_CHUNK_H
#define NCFLAME_FORMATS_JFR_CHUNK_H

#include "formats/jfr/values.h"

#define JFR_MAGIC SPAN("FLR\0")

struct jfr_chunk {
    struct jfr_values values;
    struct wire events; /* the whole ones */
    bool cut;           /* its end is missing, or the JVM never finished it */
    uint64_t start;     /* in nanoseconds since 1970 */
    uint64_t duration;
    uint64_t start_ticks;
    double tick; /* in nanoseconds */
};

/* Takes a chunk off `file`, and reads its types and constants. Free it even after a fault. */
void jfr_chunk_read(struct jfr_chunk *chunk, struct wire *file);
void jfr_chunk_free(struct jfr_chunk *chunk);

/* Takes the next event of a type that the chunk defines off a copy of its `events`. */
bool jfr_next_event(const struct jfr_chunk *chunk, struct wire *events, struct jfr_value *event);

#endif
