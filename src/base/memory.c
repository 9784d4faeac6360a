#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>

void memory_exhausted(void)
{
    /* Left in stderr's buffer on purpose: exit() first restores the terminal, then flushes. */
    struct rlimit data = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_DATA, &data);
    fputs("ncflame: out of memory", stderr);
    if (data.rlim_cur != RLIM_INFINITY)
        fprintf(stderr, " at the limit of %llu MiB", (unsigned long long)data.rlim_cur >> 20);
    fputs("; raise --max-memory or ulimit, try --jobs 1, or load less\n", stderr);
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
