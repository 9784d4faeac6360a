#include "input/perf_cache.h"

#include <stdalign.h>

#define STORAGE_LIMIT ((size_t)14 * 1024 * 1024)

uint32_t perf_cache_find(const struct perf_cache *cache, struct span line, bool java)
{
    struct hash_probe probe = hash_probe(&cache->index, hash_bytes(line));
    uint32_t id = hash_next(&probe);
    while (id != NO_ID && !perf_cache_matches(cache, id, line, java))
        id = hash_next(&probe);
    return id;
}

uint32_t perf_cache_add(struct perf_cache *cache, struct span line, bool java, uint32_t frame,
                        bool has_module)
{
    size_t unit = alignof(struct cached_line);
    size_t size = (sizeof(struct cached_line) + line.length + unit - 1) / unit * unit;
    uint32_t id = (uint32_t)cache->storage.length;
    buffer_reserve(&cache->storage, size);
    cache->storage.length += size;

    struct cached_line *cached = perf_cache_at(cache, id);
    *cached = (struct cached_line){(uint32_t)line.length, frame, NO_ID, java, has_module};
    memcpy(cached->text, line.data, line.length);
    hash_add(&cache->index, hash_bytes(line), id);
    return id;
}

bool perf_cache_full(const struct perf_cache *cache)
{
    return cache->storage.length > STORAGE_LIMIT;
}

void perf_cache_free(struct perf_cache *cache)
{
    buffer_free(&cache->storage);
    hash_free(&cache->index);
}
