/* A JFR file is a series of chunks, each with its own types, constants and events. */
#ifndef NCFLAME_FORMATS_JFR_CHUNK_H
#define NCFLAME_FORMATS_JFR_CHUNK_H

#include "formats/context.h"
#include "formats/jfr/values.h"

#define JFR_MAGIC SPAN("FLR\0")

/* Must stay where it is. */
struct jfr_chunk {
    uint64_t size;
    struct buffer bytes;
    struct wire_file file; /* of those bytes */
    struct jfr_values values;
    struct wire events; /* the whole ones */
    bool cut;           /* its end is missing, or the JVM never finished it */
    uint64_t start;     /* in nanoseconds since 1970 */
    uint64_t duration;
    uint64_t start_ticks;
    double tick; /* in nanoseconds */
};

/* Reads the header at this offset of the context's file. Free the chunk even after a fault. */
void jfr_chunk_begin(struct jfr_chunk *chunk, struct reader_context *context, uint64_t offset);

/* Reads the next block of its bytes. Returns whether there are more. */
bool jfr_chunk_load(struct jfr_chunk *chunk, int fd);

/* Reads the types and constants of a chunk that is loaded. */
void jfr_chunk_index(struct jfr_chunk *chunk);

void jfr_chunk_free(struct jfr_chunk *chunk);

/* Takes the next event of a type that the chunk defines off a copy of its `events`. */
bool jfr_next_event(const struct jfr_chunk *chunk, struct wire *events, struct jfr_value *event);

#endif
