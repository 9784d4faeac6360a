#include "base/arena.h"

#include "base/memory.h"

enum {
    BLOCK_SIZE = 60 * 1024,
    PADDING = 64,
};

struct arena_block {
    struct arena_block *older;
    char bytes[];
};

static void add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = allocate(1, sizeof *block + size + PADDING);
    block->older = arena->newest;
    arena->newest = block;
    arena->free_space = block->bytes;
    arena->free_size = size;
    arena->size += size;
}

struct span arena_copy(struct arena *arena, struct span text)
{
    size_t size = text.length + 1;
    if (size > arena->free_size)
        add_block(arena, MAX(size, BLOCK_SIZE));
    char *copy = arena->free_space;
    if (text.length)
        memcpy(copy, text.data, text.length);
    arena->free_space += size;
    arena->free_size -= size;
    return (struct span){copy, text.length};
}

const char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    struct buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    const char *kept = arena_copy(arena, buffer_span(&text)).data;
    buffer_free(&text);
    return kept;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    *arena = (struct arena){0};
}
