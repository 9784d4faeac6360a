/*
 * Remembers the frames of the `perf script` lines seen so far. Nearly every line is a repeat, and
 * most follow the same line as they did last time, so most are neither parsed nor even hashed.
 */
#ifndef NCFLAME_INPUT_PERF_CACHE_H
#define NCFLAME_INPUT_PERF_CACHE_H

#include "input/perf_names.h"

/* Lies in the cache's storage, so that one cache miss of the CPU fetches all of it. */
struct cached_line {
    uint32_t length;   /* of the text, with its line end */
    uint32_t frame;    /* lines with several frames are not cached */
    uint32_t follower; /* the line that came next last time, or NO_ID */
    bool java;
    bool has_module;
    char text[];
};

/* Lines are known by their offset in `storage`. All zeros is the empty cache. */
struct perf_cache {
    struct buffer storage;
    struct hash_index index;
};

static inline struct cached_line *perf_cache_at(const struct perf_cache *cache, uint32_t id)
{
    return (void *)(cache->storage.data + id);
}

/* Whether `text` starts with the cached line `id`. */
static inline bool perf_cache_matches(const struct perf_cache *cache, uint32_t id, struct span text,
                                      bool java)
{
    const struct cached_line *line = perf_cache_at(cache, id);
    return line->length <= text.length && line->java == java &&
           memcmp(line->text, text.data, line->length) == 0;
}

/* `line` includes its line end. Returns NO_ID if it is new. */
uint32_t perf_cache_find(const struct perf_cache *cache, struct span line, bool java);

uint32_t perf_cache_add(struct perf_cache *cache, struct span line, bool java, uint32_t frame,
                        bool has_module);

/* Whether it should be emptied, so that memory does not follow the number of addresses. */
bool perf_cache_full(const struct perf_cache *cache);

void perf_cache_free(struct perf_cache *cache);

#endif
