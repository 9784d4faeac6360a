/* Fast keyed 128-bit hashes, which are compared in place of their texts. Not cryptographic. */
#ifndef NCFLAME_BASE_FINGERPRINT_H
#define NCFLAME_BASE_FINGERPRINT_H

#include "base/span.h"

struct wide {
    uint64_t low;
    uint64_t high;
};

/* For machines without 128-bit integers. */
static inline struct wide multiply_by_halves(uint64_t a, uint64_t b)
{
    uint64_t lows = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t first = (a >> 32) * (b & UINT32_MAX) + (lows >> 32);
    uint64_t second = (a & UINT32_MAX) * (b >> 32) + (first & UINT32_MAX);
    return (struct wide){a * b, (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32)};
}

static inline struct wide multiply_wide(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __uint128_t product = (__uint128_t)a * b;
    return (struct wide){(uint64_t)product, (uint64_t)(product >> 64)};
#else
    return multiply_by_halves(a, b);
#endif
}

enum {
    FINGERPRINT_BLOCK = 16,
    FINGERPRINT_CHUNK = 512,
};

/*
 * A word of text that equals its key zeroes a product, and the word beside it is then ignored. So
 * the keys are random, and no output may depend on the value of a fingerprint.
 */
struct fingerprint_secret {
    uint64_t blocks[FINGERPRINT_CHUNK / FINGERPRINT_BLOCK - 1][2];
    uint64_t last_block[2];
    uint64_t earlier_chunks[2];
};

void fingerprint_secret_init(struct fingerprint_secret *secret);

static inline void fingerprint_add(struct wide *hash, const char block[FINGERPRINT_BLOCK],
                                   const uint64_t keys[2])
{
    uint64_t words[2];
    memcpy(words, block, sizeof words);
    struct wide product = multiply_wide(words[0] ^ keys[0], words[1] ^ keys[1]);
    hash->low += product.low;
    hash->high += product.high;
}

/* For a text at least a block long and at most a chunk. */
static inline struct wide fingerprint_chunk(const struct fingerprint_secret *secret,
                                            struct span text, uint64_t seed)
{
    struct wide hash = {0, 0};
    const uint64_t last_keys[2] = {seed * secret->last_block[0], seed * secret->last_block[1]};
    const char *last = text.data + text.length - FINGERPRINT_BLOCK;
    fingerprint_add(&hash, last, last_keys);
    const uint64_t(*keys)[2] = secret->blocks;
    for (const char *block = text.data; block < last; block += FINGERPRINT_BLOCK)
        fingerprint_add(&hash, block, *keys++);
    return hash;
}

/* For a text shorter than a block or longer than a chunk. */
struct wide fingerprint_other_size(const struct fingerprint_secret *secret, struct span text,
                                   uint64_t seed);

/*
 * A sum of products of keyed words, like the NH hash of UMAC. The same text has a different hash
 * in each `domain`, which is below 256.
 */
static inline struct wide fingerprint(const struct fingerprint_secret *secret, struct span text,
                                      unsigned domain)
{
    uint64_t seed = (uint64_t)text.length << 9 | domain << 1 | 1;
    bool one_chunk = text.length >= FINGERPRINT_BLOCK && text.length <= FINGERPRINT_CHUNK;
    return one_chunk ? fingerprint_chunk(secret, text, seed)
                     : fingerprint_other_size(secret, text, seed);
}

#endif
