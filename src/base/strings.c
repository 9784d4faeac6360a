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

uint32_t strings_intern(struct strings *strings, struct span text)
{
    uint32_t hash = hash_bytes(text);
    uint32_t id = find(strings, text, hash);
    if (id != NO_ID)
        return id;
    id = strings_count(strings);
    ARRAY_PUSH(strings->texts, arena_copy(&strings->arena, text));
    hash_add(&strings->index, hash, id);
    return id;
}

void strings_free(struct strings *strings)
{
    ARRAY_FREE(strings->texts);
    hash_free(&strings->index);
    arena_free(&strings->arena);
}
