/* A priority queue that yields the largest key first. All zeros is the empty one. */
#ifndef NCFLAME_BASE_HEAP_H
#define NCFLAME_BASE_HEAP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

struct heap_item {
    double key;
    uint32_t id;
    uint32_t tag; /* free for the caller to use */
};

struct heap {
    struct heap_item *items;
    size_t count;
    size_t capacity;
};

void heap_push(struct heap *heap, struct heap_item item);

/* False when the heap is empty. */
bool heap_pop(struct heap *heap, struct heap_item *item);

#endif
