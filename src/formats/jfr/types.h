/* The types of one JFR chunk. Ids and layouts vary by version, so each chunk describes its own. */
#ifndef NCFLAME_FORMATS_JFR_TYPES_H
#define NCFLAME_FORMATS_JFR_TYPES_H

#include "base/id_map.h"
#include "base/strings.h"
#include "base/wire.h"

enum jfr_encoding {
    JFR_FIELDS,
    JFR_BYTE,
    JFR_INTEGER,
    JFR_FLOAT,
    JFR_DOUBLE,
    JFR_STRING,
};

struct jfr_field {
    struct span name;
    uint64_t type_id;
    uint32_t type; /* an index of ours; NO_ID if the chunk does not define it */
    bool pooled;   /* the value is a key into the constant pool of its type */
    bool array;
};

struct jfr_type {
    struct span name;
    enum jfr_encoding encoding;
    size_t first_field;
    size_t field_count;
};

/* All zeros is the empty table. */
struct jfr_types {
    ARRAY(struct jfr_type) list;
    ARRAY(struct jfr_field) fields;
    struct id_map ids;
    struct strings words;
    uint32_t string_type; /* whose pool strings may refer to, or NO_ID */
};

/* `event` is what follows the size and type of a metadata event. */
void jfr_types_read(struct jfr_types *types, struct wire event);
void jfr_types_free(struct jfr_types *types);

static inline uint32_t jfr_type_with_id(const struct jfr_types *types, uint64_t id)
{
    return id_map_get(&types->ids, 0, id);
}

uint64_t jfr_read_integer(struct wire *wire);

/*
 * Appends a string to `out` as UTF-8, or skips it if `out` is NULL. If the string is in the
 * constant pool instead, returns false and sets `key`.
 */
bool jfr_read_string(struct wire *wire, struct buffer *out, uint64_t *key);

#endif
