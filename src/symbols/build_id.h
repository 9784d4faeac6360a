/* The GNU build id of a file, as far as perf keeps it. */
#ifndef NCFLAME_SYMBOLS_BUILD_ID_H
#define NCFLAME_SYMBOLS_BUILD_ID_H

#include "base/buffer.h"

#define BUILD_ID_MAX 20

/* All zeros is no id. */
struct build_id {
    uint8_t bytes[BUILD_ID_MAX]; /* padded with zeros */
    uint8_t size;
};

/* A longer id is cut, and one of zeros alone is none. */
struct build_id build_id_from(struct span bytes);

/* The id among ELF notes in this machine's byte order. */
struct build_id build_id_in_notes(struct span notes);

/* Sizes are not compared, as old versions of perf do not store them. */
static inline bool build_id_equal(struct build_id a, struct build_id b)
{
    return memcmp(a.bytes, b.bytes, BUILD_ID_MAX) == 0;
}

/* Appends it in hexadecimal; with `split`, as the path "ab/cdef". */
void build_id_append(struct buffer *out, struct build_id id, bool split);

#endif
