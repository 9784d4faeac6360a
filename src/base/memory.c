#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>

void memory_exhausted(void)
{
    /* Left in stderr's buffer on purpose: exit() first restores the terminal, then flushes. */
    fputs("ncflame: out of memory; raise --max-memory, or load less\n", stderr);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
    void *items = calloc(MAX(count, 1), size);
    if (!items)
        memory_exhausted();
    return items;
}

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t wanted = MAX(needed, *capacity + *capacity / 2 + 8);
    void *grown = wanted <= SIZE_MAX / size ? realloc(items, wanted * size) : NULL;
    if (!grown)
        memory_exhausted();
    *capacity = wanted;
    return grown;
}
