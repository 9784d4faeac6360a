/* Where in its function a frame of a stack is: at a line, or at an address that will give one. */
#ifndef NCFLAME_MODEL_LOCATIONS_H
#define NCFLAME_MODEL_LOCATIONS_H

#include "base/strings.h"
#include "model/stacks.h"

struct location {
    uint64_t address; /* an offset in the module's file; 0 if not known */
    uint32_t module;  /* among the profile's; or NO_ID */
    uint32_t depth;   /* 0 in the function that holds the address, then its inlined calls */
    uint32_t file;    /* among `files`; or NO_ID */
    uint32_t line;    /* or 0 */
};

/* All zeros is the empty table. Ids start at 1. */
struct locations {
    ARRAY(struct location) list;
    struct hash_index index;
    struct strings files;
};

uint32_t locations_intern(struct locations *locations, struct location location);

/* Adds one without looking for its like, so that the ids are consecutive. */
uint32_t locations_append(struct locations *locations, struct location location);

static inline const struct location *locations_at(const struct locations *locations, uint32_t id)
{
    return &locations->list.items[id - 1];
}

void locations_free(struct locations *locations);

#endif
