#include "base/id_map.h"

static struct id_entry *find(const struct id_map *map, uint32_t space, uint64_t id)
{
    struct hash_probe probe = hash_probe(&map->index, hash_pair(id, space));
    for (uint32_t i = hash_next(&probe); i != NO_ID; i = hash_next(&probe)) {
        struct id_entry *entry = &map->entries.items[i];
        if (entry->id == id && entry->space == space)
            return entry;
    }
    return NULL;
}

uint32_t id_map_get(const struct id_map *map, uint32_t space, uint64_t id)
{
    const struct id_entry *entry = find(map, space, id);
    return entry ? entry->value : NO_ID;
}

void id_map_set(struct id_map *map, uint32_t space, uint64_t id, uint32_t value)
{
    struct id_entry *entry = find(map, space, id);
    if (entry) {
        entry->value = value;
        return;
    }
    if (map->entries.count == NO_ID)
        memory_exhausted();
    hash_add(&map->index, hash_pair(id, space), (uint32_t)map->entries.count);
    ARRAY_PUSH(map->entries, (struct id_entry){id, space, value});
}

void id_map_free(struct id_map *map)
{
    ARRAY_FREE(map->entries);
    hash_free(&map->index);
}
