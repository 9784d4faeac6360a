#include "input/perf_cache.h"

#include <stdalign.h>

#define STORAGE_LIMIT ((size_t)12 * 1024 * 1024)

static void expect(struct perf_cache *cache, struct span line, bool java, uint32_t offset)
{
    if (line.length >= PERF_CACHE_HEAD && line.length <= PERF_CACHE_LONGEST_GUESS)
        *perf_cache_slot(cache, line.data, java) = (struct line_guess){
            offset / PERF_CACHE_WORD & 0x3fffff, line.length & PERF_CACHE_LONGEST_GUESS};
}

const struct cached_line *perf_cache_find(struct perf_cache *cache, struct span line, bool java)
{
    struct hash_probe probe = hash_probe(&cache->index, hash_bytes(line));
    for (uint32_t offset = hash_next(&probe); offset != NO_ID; offset = hash_next(&probe)) {
        const struct cached_line *known = perf_cache_at(cache, offset);
        if (known->java == java && span_equal((struct span){known->text, known->length}, line)) {
            expect(cache, line, java, offset);
            return known;
        }
    }
    return NULL;
}

bool perf_cache_leaf_recurs(struct perf_cache *cache, struct span line)
{
    uint32_t hash = hash_bytes(line);
    uint32_t *recent = &cache->recent_leaves[hash % PERF_CACHE_LEAVES];
    bool recurs = *recent == hash;
    *recent = hash;
    return recurs;
}

void perf_cache_add(struct perf_cache *cache, struct span line, bool java, uint32_t frame,
                    bool has_module)
{
    if (cache->storage.length > STORAGE_LIMIT)
        perf_cache_free(cache);
    if (!cache->guesses)
        cache->guesses = allocate(PERF_CACHE_GUESSES, sizeof *cache->guesses);

    size_t unit = alignof(struct cached_line);
    size_t size = (sizeof(struct cached_line) + line.length + unit - 1) / unit * unit;
    uint32_t offset = (uint32_t)cache->storage.length;
    struct cached_line *cached = (void *)buffer_reserve(&cache->storage, size);
    cache->storage.length += size;
    *cached = (struct cached_line){(uint32_t)line.length, frame, java, has_module};
    memcpy(cached->text, line.data, line.length);
    hash_add(&cache->index, hash_bytes(line), offset);
    expect(cache, line, java, offset);
}

void perf_cache_free(struct perf_cache *cache)
{
    buffer_free(&cache->storage);
    hash_free(&cache->index);
    free(cache->guesses);
    cache->guesses = NULL;
}
