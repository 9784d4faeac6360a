/* The code in an address space. */
#ifndef NCFLAME_SYMBOLS_MAPS_H
#define NCFLAME_SYMBOLS_MAPS_H

#include "symbols/dso.h"

struct mapping {
    uint64_t start;
    uint64_t end;  /* excluded */
    uint64_t bias; /* an address plus this is a place in the dso */
    struct dso *dso;
};

/* Some consecutive mappings; at least one. */
struct map_block {
    struct mapping *items;
    size_t count;
    size_t capacity;
    uint64_t end; /* of the last */
};

/*
 * Sorted, and without overlaps. They are kept in blocks, so that adding one moves few others; most
 * processes need just one. All zeros is the empty space.
 */
struct maps {
    ARRAY(struct map_block) blocks;
};

/* Replaces what it overlaps. One without a dso only does that. */
void maps_add(struct maps *maps, struct mapping mapping);

void maps_copy(struct maps *to, const struct maps *from);

/* Leaves the empty space. */
void maps_free(struct maps *maps);

/* The first block that ends after `address`, or else the last. There must be one. */
static inline struct map_block *maps_block_for(const struct maps *maps, uint64_t address)
{
    size_t first = 0;
    for (size_t last = maps->blocks.count - 1; first < last;) {
        size_t middle = first + (last - first) / 2;
        if (maps->blocks.items[middle].end <= address)
            first = middle + 1;
        else
            last = middle;
    }
    return &maps->blocks.items[first];
}

/* The index of the first mapping that ends after `address`, or else of the last. */
static inline size_t map_block_index_for(const struct map_block *block, uint64_t address)
{
    size_t first = 0;
    for (size_t count = block->count; count > 1; count -= count / 2)
        first += block->items[first + count / 2 - 1].end <= address ? count / 2 : 0;
    return first;
}

/* NULL if nothing is mapped there. */
static inline const struct mapping *maps_find(const struct maps *maps, uint64_t address)
{
    if (maps->blocks.count == 0)
        return NULL;
    const struct map_block *block = maps_block_for(maps, address);
    const struct mapping *mapping = &block->items[map_block_index_for(block, address)];
    return mapping->start <= address && address < mapping->end ? mapping : NULL;
}

#endif
