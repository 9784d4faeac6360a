/*
 * The values in a JFR chunk, decoded on demand from where they lie in the file. Whatever is null
 * or missing is a value too, of which every field is missing, so that paths need no checks.
 */
#ifndef NCFLAME_FORMATS_JFR_VALUES_H
#define NCFLAME_FORMATS_JFR_VALUES_H

#include "formats/jfr/types.h"

struct jfr_value {
    uint32_t type;     /* NO_ID if it is missing */
    uint32_t constant; /* its place in `constants`, or NO_ID */
    struct wire wire;
};

/* Set `allowance` and zero the rest. */
struct jfr_values {
    struct jfr_types types;
    ARRAY(struct wire) constants;
    struct id_map keys;
    uint64_t allowance; /* bytes that may still be decoded; values can be named again and again */
};

struct jfr_array {
    const struct jfr_field *field;
    struct wire wire;
    uint64_t left;
};

void jfr_values_free(struct jfr_values *values);

/* `event` is what follows the size and type of a checkpoint event. */
void jfr_read_constants(struct jfr_values *values, struct wire event);

static inline bool jfr_exists(struct jfr_value value)
{
    return value.type != NO_ID && wire_ok(&value.wire);
}

/* The field of this name. */
struct jfr_value jfr_get(struct jfr_values *values, struct jfr_value owner, const char *name);

/* An integer or boolean field; 0 if it is missing. */
uint64_t jfr_get_integer(struct jfr_values *values, struct jfr_value owner, const char *name);

/* Appends a field that is a string, or wraps one as a symbol does. */
void jfr_get_text(struct jfr_values *values, struct jfr_value owner, const char *name,
                  struct buffer *out);

struct jfr_array jfr_get_array(struct jfr_values *values, struct jfr_value owner, const char *name);
bool jfr_next_item(struct jfr_values *values, struct jfr_array *array, struct jfr_value *item);

#endif
