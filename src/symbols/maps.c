#include "symbols/maps.h"

enum {
    MOST_IN_BLOCK = 256
};

/* Replaces what `mapping` overlaps in one block, which that may leave empty. */
static void block_add(struct map_block *block, struct mapping mapping)
{
    size_t first =
        block->end <= mapping.start ? block->count : map_block_index_for(block, mapping.start);
    size_t end = first;
    while (end < block->count && block->items[end].start < mapping.end)
        end++;

    /* What is left of the first and the last that it overlaps. */
    struct mapping pieces[3];
    size_t count = 0;
    if (first < end && block->items[first].start < mapping.start) {
        pieces[count] = block->items[first];
        pieces[count++].end = mapping.start;
    }
    if (mapping.dso)
        pieces[count++] = mapping;
    if (first < end && block->items[end - 1].end > mapping.end) {
        pieces[count] = block->items[end - 1];
        pieces[count++].start = mapping.end;
    }

    ARRAY_RESERVE(*block, block->count + count);
    memmove(block->items + first + count, block->items + end,
            (block->count - end) * sizeof mapping);
    memcpy(block->items + first, pieces, count * sizeof mapping);
    block->count = block->count - (end - first) + count;
    block->end = block->count ? ARRAY_LAST(*block).end : 0;
}

static struct map_block block_of(const struct mapping *items, size_t count)
{
    struct map_block block = {.count = count, .end = items[count - 1].end};
    ARRAY_RESERVE(block, count);
    memcpy(block.items, items, count * sizeof *items);
    return block;
}

static void split_block(struct maps *maps, size_t index)
{
    ARRAY_RESERVE(maps->blocks, maps->blocks.count + 1);
    struct map_block *block = &maps->blocks.items[index];
    memmove(block + 1, block, (maps->blocks.count++ - index) * sizeof *block);
    struct map_block whole = *block;
    size_t half = whole.count / 2;
    block[0] = block_of(whole.items, half);
    block[1] = block_of(whole.items + half, whole.count - half);
    ARRAY_FREE(whole);
}

/* Looks only from `first` to before `end`. */
static void drop_empty_blocks(struct maps *maps, size_t first, size_t end)
{
    struct map_block *blocks = maps->blocks.items;
    size_t kept = first;
    for (size_t i = first; i < end; i++) {
        if (blocks[i].count)
            blocks[kept++] = blocks[i];
        else
            ARRAY_FREE(blocks[i]);
    }
    if (kept < end)
        memmove(blocks + kept, blocks + end, (maps->blocks.count - end) * sizeof *blocks);
    maps->blocks.count -= end - kept;
}

void maps_add(struct maps *maps, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    if (maps->blocks.count == 0) {
        if (mapping.dso)
            ARRAY_PUSH(maps->blocks, block_of(&mapping, 1));
        return;
    }
    struct map_block *blocks = maps->blocks.items;
    size_t first = (size_t)(maps_block_for(maps, mapping.start) - blocks);
    block_add(&blocks[first], mapping);

    size_t end = first + 1;
    for (; end < maps->blocks.count && blocks[end].items[0].start < mapping.end; end++)
        block_add(&blocks[end], (struct mapping){.start = mapping.start, .end = mapping.end});
    bool is_full = blocks[first].count > MOST_IN_BLOCK;
    drop_empty_blocks(maps, first, end);
    if (is_full)
        split_block(maps, first);
}

void maps_copy(struct maps *to, const struct maps *from)
{
    maps_free(to);
    for (size_t i = 0; i < from->blocks.count; i++)
        ARRAY_PUSH(to->blocks, block_of(from->blocks.items[i].items, from->blocks.items[i].count));
}

void maps_free(struct maps *maps)
{
    for (size_t i = 0; i < maps->blocks.count; i++)
        ARRAY_FREE(maps->blocks.items[i]);
    ARRAY_FREE(maps->blocks);
}
