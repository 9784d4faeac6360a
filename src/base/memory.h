/* Allocation that cannot fail, and growing arrays. */
#ifndef NCFLAME_BASE_MEMORY_H
#define NCFLAME_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#include "base/macros.h"

/* Reports that memory ran out, through fatal_exit(). Any thread may call it. */
_Noreturn void memory_exhausted(void);

/* Room for `count` zeroed items. Never NULL. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/*
 * The same for a hash table, whose pages are read before they are written. Each would then fault
 * twice, and the second fault interrupts the other threads.
 */
void *allocate_table(size_t count, size_t size);

/* Enlarges `items` to hold at least `needed`, and updates `capacity`. New items are not set. */
void *array_grow(void *items, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));

/* A growing array; all zeros is the empty one. Growing moves the items. */
#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define ARRAY_RESERVE(array, needed)                                               \
    do {                                                                           \
        if (!(array).items || (array).capacity < (needed))                         \
            (array).items = array_grow((array).items, &(array).capacity, (needed), \
                                       sizeof(__typeof__(*(array).items)));        \
    } while (0)

#define ARRAY_PUSH(array, ...)                        \
    do {                                              \
        ARRAY_RESERVE(array, (array).count + 1);      \
        (array).items[(array).count] = (__VA_ARGS__); \
        (array).count++;                              \
    } while (0)

#define ARRAY_LAST(array) ((array).items[(array).count - 1])

#define ARRAY_SORT(array, compare)                                               \
    do {                                                                         \
        if ((array).count > 1)                                                   \
            qsort((array).items, (array).count, sizeof *(array).items, compare); \
    } while (0)

#define ARRAY_FREE(array)                     \
    do {                                      \
        free((array).items);                  \
        (array).items = NULL;                 \
        (array).count = (array).capacity = 0; \
    } while (0)

#endif
