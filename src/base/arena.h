/* Storage for many small strings that are freed together. All zeros is the empty arena. */
#ifndef NCFLAME_BASE_ARENA_H
#define NCFLAME_BASE_ARENA_H

#include "base/buffer.h"
#include "base/span.h"

struct arena {
    struct arena_block *newest;
    char *free_space;
    size_t free_size;
    size_t size; /* of all blocks */
};

/*
 * Copies `text` and adds a NUL. At least 64 readable bytes follow every copy,
 * because the JIT of PCRE2 before 10.42 reads past its subject on aarch64.
 */
struct span arena_copy(struct arena *arena, struct span text);

/* The formatted text, in the arena. */
const char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

void arena_free(struct arena *arena);

#endif
