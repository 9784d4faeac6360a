#include "symbols/maps.h"

void maps_add(struct maps *maps, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    size_t first = maps_before(maps, mapping.start);
    size_t end = first;
    while (end < maps->count && maps->items[end].start < mapping.end)
        end++;

    /* What is left of the first and the last that it overlaps. */
    struct mapping pieces[3];
    size_t count = 0;
    if (first < end && maps->items[first].start < mapping.start) {
        pieces[count] = maps->items[first];
        pieces[count++].end = mapping.start;
    }
    if (mapping.dso)
        pieces[count++] = mapping;
    if (first < end && maps->items[end - 1].end > mapping.end) {
        pieces[count] = maps->items[end - 1];
        pieces[count++].start = mapping.end;
    }

    ARRAY_RESERVE(*maps, maps->count + count);
    memmove(maps->items + first + count, maps->items + end, (maps->count - end) * sizeof mapping);
    memcpy(maps->items + first, pieces, count * sizeof mapping);
    maps->count = maps->count - (end - first) + count;
}

void maps_copy(struct maps *to, const struct maps *from)
{
    to->count = 0;
    for (size_t i = 0; i < from->count; i++)
        ARRAY_PUSH(*to, from->items[i]);
}
