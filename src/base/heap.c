#include "base/heap.h"

void heap_push(struct heap *heap, struct heap_item item)
{
    size_t hole = heap->count;
    ARRAY_PUSH(*heap, item);
    for (; hole > 0 && heap->items[(hole - 1) / 2].key < item.key; hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = item;
}

bool heap_pop(struct heap *heap, struct heap_item *item)
{
    if (heap->count == 0)
        return false;
    *item = heap->items[0];
    struct heap_item last = heap->items[--heap->count];
    size_t hole = 0;
    for (size_t child = 1; child < heap->count; hole = child, child = 2 * hole + 1) {
        if (child + 1 < heap->count && heap->items[child + 1].key > heap->items[child].key)
            child++;
        if (heap->items[child].key <= last.key)
            break;
        heap->items[hole] = heap->items[child];
    }
    heap->items[hole] = last;
    return true;
}
