/*
 * Remembers the frames of the `perf script` lines seen so far. Nearly every caller's line is a
 * repeat, and its first bytes, which hold the address, nearly always tell which. So most lines are
 * compared once, and are neither parsed, hashed whole nor searched for their end.
 */
#ifndef NCFLAME_INPUT_PERF_CACHE_H
#define NCFLAME_INPUT_PERF_CACHE_H

#include "input/perf_names.h"

enum {
    PERF_CACHE_HEAD = 24, /* a tab, the address, a blank and the start of the symbol */
    PERF_CACHE_GUESSES = 1 << 17,
    PERF_CACHE_WORD = 4,
    PERF_CACHE_LONGEST_GUESS = (1 << 10) - 1,
    PERF_CACHE_LEAVES = 1 << 12,
};

/* Lies in the cache's storage, so that its text is one step from the index. */
struct cached_line {
    uint32_t length; /* of the text, with its line end */
    uint32_t frame;  /* lines with several frames are not cached */
    bool java;
    bool has_module;
    char text[];
};

/*
 * The line last seen with some head. With the length here, the next line need not wait for it.
 * Being small keeps the table of them in the processor's cache.
 */
struct line_guess {
    unsigned int word : 22;   /* the offset, in units of PERF_CACHE_WORD */
    unsigned int length : 10; /* 0 if there is none */
};

/* Lines are known by their offset in `storage`. All zeros is the empty cache. */
struct perf_cache {
    struct buffer storage;
    struct hash_index index;
    struct line_guess *guesses;
    uint32_t recent_leaves[PERF_CACHE_LEAVES]; /* hashes of lines that were not kept */
};

static inline const struct cached_line *perf_cache_at(const struct perf_cache *cache,
                                                      uint32_t offset)
{
    return (const void *)(cache->storage.data + offset);
}

/* `text` has at least PERF_CACHE_HEAD bytes. */
static inline struct line_guess *perf_cache_slot(const struct perf_cache *cache, const char *text,
                                                 bool java)
{
    uint64_t words[PERF_CACHE_HEAD / 8];
    memcpy(words, text, sizeof words);
    uint32_t hash = hash_pair(words[0] + words[2] * 0xff51afd7ed558ccdU + java, words[1]);
    return &cache->guesses[hash / (UINT32_MAX / PERF_CACHE_GUESSES + 1)];
}

/* Takes the first line off `lines` if it is the one that its head suggests. Otherwise NULL. */
static inline const struct cached_line *perf_cache_take(const struct perf_cache *cache,
                                                        struct span *lines, bool java)
{
    if (!cache->guesses || lines->length < PERF_CACHE_HEAD)
        return NULL;
    struct line_guess guess = *perf_cache_slot(cache, lines->data, java);
    const struct cached_line *line = perf_cache_at(cache, guess.word * (uint32_t)PERF_CACHE_WORD);
    if (guess.length == 0 || guess.length > lines->length ||
        memcmp(line->text, lines->data, guess.length) != 0 || line->java != java)
        return NULL;
    *lines = (struct span){lines->data + guess.length, lines->length - guess.length};
    return line;
}

/* `line` includes its line end. NULL if it is new; otherwise valid until a line is added. */
const struct cached_line *perf_cache_find(struct perf_cache *cache, struct span line, bool java);

/*
 * Whether a leaf's line came up a short while ago too. A leaf may be at any address, so keeping
 * every such line would crowd out those of the callers.
 */
bool perf_cache_leaf_recurs(struct perf_cache *cache, struct span line);

/* A full cache is emptied first, so that memory does not follow the number of addresses. */
void perf_cache_add(struct perf_cache *cache, struct span line, bool java, uint32_t frame,
                    bool has_module);

void perf_cache_free(struct perf_cache *cache);

#endif
