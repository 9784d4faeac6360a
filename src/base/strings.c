#include "base/strings.h"

static uint32_t find(const struct strings *strings, struct span text, uint32_t hash)
{
    struct hash_probe probe = hash_probe(&strings->index, hash);
    uint32_t id = hash_next(&probe);
    while (id != NO_ID && !span_equal(strings->texts.items[id], text))
        id = hash_next(&probe);
    return id;
}

uint32_t strings_find(const struct strings *strings, struct span text)
{
    return find(strings, text, hash_bytes(text));
}

static uint32_t intern(struct strings *strings, struct span text, uint32_t hash)
{
    uint32_t id = find(strings, text, hash);
    if (id != NO_ID)
        return id;
    id = strings_count(strings);
    ARRAY_PUSH(strings->texts, arena_copy(&strings->arena, text));
    hash_add(&strings->index, hash, id);
    return id;
}

uint32_t strings_intern(struct strings *strings, struct span text)
{
    return intern(strings, text, hash_bytes(text));
}

void strings_intern_batch(struct strings *strings, const struct span *texts, size_t count,
                          uint32_t *ids)
{
    /* Each loop starts to fetch what the next one reads: slots, then spans, then bytes. */
    uint32_t hashes[STRINGS_BATCH];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_bytes(texts[i]);
        hash_prefetch(&strings->index, hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        struct hash_probe probe = hash_probe(&strings->index, hashes[i]);
        ids[i] = hash_next(&probe);
        if (ids[i] != NO_ID)
            __builtin_prefetch(&strings->texts.items[ids[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        struct span likely = ids[i] == NO_ID ? texts[i] : strings_text(strings, ids[i]);
        __builtin_prefetch(likely.data);
        __builtin_prefetch(likely.data + likely.length);
    }
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == NO_ID || !span_equal(strings_text(strings, ids[i]), texts[i]))
            ids[i] = intern(strings, texts[i], hashes[i]);
    }
}

void strings_free(struct strings *strings)
{
    ARRAY_FREE(strings->texts);
    hash_free(&strings->index);
    arena_free(&strings->arena);
}
