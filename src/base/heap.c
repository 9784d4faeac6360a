#include "base/heap.h"

void heap_push(struct heap *heap, struct heap_item item)
{
    size_t place = heap->count;
    ARRAY_PUSH(*heap, item);
    for (; place > 0 && heap->items[(place - 1) / 2].key < item.key; place = (place - 1) / 2)
        heap->items[place] = heap->items[(place - 1) / 2];
    heap->items[place] = item;
}

bool heap_pop(struct heap *heap, struct heap_item *item)
{
    if (heap->count == 0)
        return false;
    *item = heap->items[0];
    struct heap_item last = heap->items[--heap->count];
    size_t place = 0;
    for (size_t child = 1; child < heap->count; place = child, child = 2 * place + 1) {
        if (child + 1 < heap->count && heap->items[child + 1].key > heap->items[child].key)
            child++;
        if (heap->items[child].key <= last.key)
            break;
        heap->items[place] = heap->items[child];
    }
    heap->items[place] = last;
    return true;
}
