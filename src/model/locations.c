#include "model/locations.h"

static bool is_same(const struct location *a, const struct location *b)
{
    return a->address == b->address && a->module == b->module && a->depth == b->depth &&
           a->file == b->file && a->line == b->line;
}

uint32_t locations_append(struct locations *locations, struct location location)
{
    ARRAY_PUSH(locations->list, location);
    return (uint32_t)locations->list.count;
}

uint32_t locations_intern(struct locations *locations, struct location location)
{
    uint32_t hash =
        hash_pair(location.address ^ (uint64_t)location.module << 40,
                  (uint64_t)location.file << 32 | (location.line ^ location.depth << 24));
    struct hash_probe probe = hash_probe(&locations->index, hash);
    for (uint32_t id = hash_next(&probe); id != NO_ID; id = hash_next(&probe)) {
        if (is_same(locations_at(locations, id), &location))
            return id;
    }
    uint32_t id = locations_append(locations, location);
    hash_add(&locations->index, hash, id);
    return id;
}

void locations_free(struct locations *locations)
{
    ARRAY_FREE(locations->list);
    hash_free(&locations->index);
    strings_free(&locations->files);
}
