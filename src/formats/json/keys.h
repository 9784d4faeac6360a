/* A look at the start of a JSON text, for detection. It needs no parser, and checks no syntax. */
#ifndef NCFLAME_FORMATS_JSON_KEYS_H
#define NCFLAME_FORMATS_JSON_KEYS_H

#include "base/span.h"

/* Whether `head` starts like an object, or like an array of objects. */
bool json_starts(struct span head);

/* What follows the first `key` that lies inside `depth` brackets, from its value on; or nothing. */
struct span json_value_of(struct span head, size_t depth, const char *key);

static inline bool json_has_key(struct span head, size_t depth, const char *key)
{
    return json_value_of(head, depth, key).length > 0;
}

#endif
