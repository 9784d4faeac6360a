/*
 * A cache from fingerprints to numbers. It does not store or compare the texts: once they outgrow
 * the CPU cache, fetching them would cost more than the rest of a lookup.
 */
#ifndef NCFLAME_BASE_MEMO_H
#define NCFLAME_BASE_MEMO_H

#include "base/fingerprint.h"

/* 96 bits of a fingerprint. */
struct memo_key {
    uint64_t check;
    uint32_t place; /* also chooses the first slot to probe */
};

struct memo_slot {
    uint64_t check;
    uint32_t place;
    uint32_t value; /* 0 in a free slot */
};

/* All zeros is the empty memo. */
struct memo {
    struct memo_slot *slots;
    size_t capacity; /* zero or a power of two */
    size_t count;
};

/* Mixes both halves of the hash: similar texts can differ in only one. */
static inline struct memo_key memo_key(struct wide hash)
{
    return (struct memo_key){hash.low + hash.high * 0xc2b2ae3d27d4eb4fU,
                             (uint32_t)((hash.low * 0x9fb21c651e98df25U + hash.high) >> 32)};
}

/* The key's slot, or the free one that it would take. */
static inline struct memo_slot *memo_slot(const struct memo *memo, struct memo_key key)
{
    for (size_t i = key.place;; i++) {
        struct memo_slot *slot = &memo->slots[i & (memo->capacity - 1)];
        if ((slot->check == key.check && slot->place == key.place) || slot->value == 0)
            return slot;
    }
}

/* Prefetches a slot, so that the cache misses of several lookups overlap. */
static inline void memo_prefetch(const struct memo *memo, struct memo_key key)
{
    if (memo->capacity)
        __builtin_prefetch(&memo->slots[key.place & (memo->capacity - 1)]);
}

/* 0 if there is none. */
static inline uint32_t memo_find(const struct memo *memo, struct memo_key key)
{
    return memo->capacity ? memo_slot(memo, key)->value : 0;
}

/* A memo holds at most 4 MiB. When it is full it is cleared. */
void memo_add(struct memo *memo, struct memo_key key, uint32_t value);

void memo_free(struct memo *memo);

#endif
