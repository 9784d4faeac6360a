/* Hashes wide enough to stand for their text. They are fast, and no defence against forgery. */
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

#define FINGERPRINT_KEYS 32

/* A pair for each block of 16 bytes in a stretch. */
extern const uint64_t fingerprint_keys[FINGERPRINT_KEYS][2];

static inline void fingerprint_add(struct wide *print, const char block[16], const uint64_t keys[2])
{
    uint64_t words[2];
    memcpy(words, block, sizeof words);
    struct wide product = multiply_wide(words[0] ^ keys[0], words[1] ^ keys[1]);
    print->low += product.low;
    print->high += product.high;
}

/* For a text of one block to one stretch. */
static inline struct wide fingerprint_stretch(struct span text, uint64_t seed)
{
    struct wide print = {0, 0};
    const uint64_t last_keys[2] = {seed * 0x9e3779b97f4a7c15U, seed * 0xd1342543de82ef95U};
    const char *last = text.data + text.length - 16;
    fingerprint_add(&print, last, last_keys);
    const uint64_t(*keys)[2] = fingerprint_keys;
    for (const char *block = text.data; block < last; block += 16)
        fingerprint_add(&print, block, *keys++);
    return print;
}

/* For any other. */
struct wide fingerprint_odd_size(struct span text, uint64_t seed);

/*
 * A sum of products of keyed words, like the NH hash of UMAC. Another `variety`, which is below
 * 256, gives the same text another print.
 */
static inline struct wide fingerprint(struct span text, unsigned variety)
{
    uint64_t seed = (uint64_t)text.length << 9 | variety << 1 | 1;
    bool usual = text.length >= 16 && text.length <= sizeof fingerprint_keys;
    return usual ? fingerprint_stretch(text, seed) : fingerprint_odd_size(text, seed);
}

#endif
