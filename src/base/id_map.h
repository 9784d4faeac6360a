/* A map from the ids that a file chooses, which need not be dense, to indexes of our own. */
#ifndef NCFLAME_BASE_ID_MAP_H
#define NCFLAME_BASE_ID_MAP_H

#include "base/hash.h"
#include "base/memory.h"

struct id_entry {
    uint64_t id;
    uint32_t space;
    uint32_t value;
};

/* All zeros is the empty map. Each `space` has ids of its own. */
struct id_map {
    ARRAY(struct id_entry) entries;
    struct hash_index index;
};

/* The value of an id, or NO_ID. */
uint32_t id_map_get(const struct id_map *map, uint32_t space, uint64_t id);

/* Adds an id, or changes its value. */
void id_map_set(struct id_map *map, uint32_t space, uint64_t id, uint32_t value);

void id_map_free(struct id_map *map);

#endif
