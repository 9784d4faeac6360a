#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/system/fatal.h"

void memory_exhausted(void)
{
    struct rlimit data = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_DATA, &data);
    char limit[64] = "";
    if (data.rlim_cur != RLIM_INFINITY)
        snprintf(limit, sizeof limit, " at the limit of %llu MiB",
                 (unsigned long long)data.rlim_cur >> 20);
    char message[256];
    snprintf(message, sizeof message,
             "ncflame: out of memory%s; raise --max-memory or ulimit, or load less\n", limit);
    fatal_exit(message);
}

void *allocate(size_t count, size_t size)
{
    void *items = calloc(MAX(count, 1), size);
    if (!items)
        memory_exhausted();
    return items;
}

void *allocate_table(size_t count, size_t size)
{
    void *items = allocate(count, size);
    explicit_bzero(items, count * size);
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
