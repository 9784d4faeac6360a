/* Hash functions, and an index from hashes to the 32-bit ids of items that are kept elsewhere. */
#ifndef NCFLAME_BASE_HASH_H
#define NCFLAME_BASE_HASH_H

#include "base/span.h"

/* Stands for a missing id. */
#define NO_ID UINT32_MAX

/* Unkeyed, so that colours derived from it are the same in every run and on every machine. */
uint32_t hash_bytes(struct span bytes);

static inline uint32_t hash_pair(uint64_t a, uint64_t b)
{
    uint64_t mixed = a * 0x9e3779b97f4a7c15U + b;
    return (uint32_t)(((mixed ^ (mixed >> 29)) * 0xd6e8feb86659fd93U) >> 32);
}

struct hash_slot {
    uint32_t hash;
    uint32_t id; /* plus one, so that zero is a free slot */
};

/* All zeros is the empty index. */
struct hash_index {
    struct hash_slot *slots;
    size_t capacity; /* zero or a power of two */
    size_t count;
};

/* A lookup in progress. */
struct hash_probe {
    const struct hash_index *index;
    size_t position;
    uint32_t hash;
};

static inline struct hash_probe hash_probe(const struct hash_index *index, uint32_t hash)
{
    return (struct hash_probe){index, hash, hash};
}

/* The next id that was added with the probe's hash, or NO_ID. The caller compares the items. */
static inline uint32_t hash_next(struct hash_probe *probe)
{
    const struct hash_index *index = probe->index;
    if (index->capacity == 0)
        return NO_ID;
    for (;;) {
        struct hash_slot slot = index->slots[probe->position++ & (index->capacity - 1)];
        if (slot.id == 0 || slot.hash == probe->hash)
            return slot.id - 1;
    }
}

/* Prefetches the first slot that a probe for `hash` reads. */
static inline void hash_prefetch(const struct hash_index *index, uint32_t hash)
{
    if (index->capacity)
        __builtin_prefetch(&index->slots[hash & (index->capacity - 1)]);
}

void hash_add(struct hash_index *index, uint32_t hash, uint32_t id);
void hash_free(struct hash_index *index);

#endif
