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

/* Sorted, and without overlaps. All zeros is the empty space. */
struct maps {
    struct mapping *items;
    size_t count;
    size_t capacity;
};

/* Replaces what it overlaps. One without a dso only does that. */
void maps_add(struct maps *maps, struct mapping mapping);

void maps_copy(struct maps *to, const struct maps *from);

/* How many mappings end at or before `address`. */
static inline size_t maps_before(const struct maps *maps, uint64_t address)
{
    size_t first = 0;
    for (size_t end = maps->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (maps->items[middle].end <= address)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* NULL if nothing is mapped there. */
static inline const struct mapping *maps_find(const struct maps *maps, uint64_t address)
{
    size_t index = maps_before(maps, address);
    return index < maps->count && maps->items[index].start <= address ? &maps->items[index] : NULL;
}

#endif
