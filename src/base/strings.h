/* Interned strings: each distinct one is stored once and numbered from zero. */
#ifndef NCFLAME_BASE_STRINGS_H
#define NCFLAME_BASE_STRINGS_H

#include "base/arena.h"
#include "base/hash.h"
#include "base/memory.h"

/* All zeros is the empty table. */
struct strings {
    ARRAY(struct span) texts;
    struct hash_index index;
    struct arena arena;
};

uint32_t strings_intern(struct strings *strings, struct span text);

/* The id of `text`, or NO_ID. */
uint32_t strings_find(const struct strings *strings, struct span text);

/* Valid until the table is freed, and followed by a NUL. */
static inline struct span strings_text(const struct strings *strings, uint32_t id)
{
    return strings->texts.items[id];
}

static inline uint32_t strings_count(const struct strings *strings)
{
    return (uint32_t)strings->texts.count;
}

void strings_free(struct strings *strings);

#endif
