#include "formats/perf_data/heap.h"

#include <math.h>

#define LARGEST_BLOCK (UINT64_C(1) << 48)

enum {
    FIRST_CAPACITY = 1024
};

/* The live blocks */

static size_t home_of(const struct heap_blocks *heap, struct live_block block)
{
    return hash_pair(block.address, (uint32_t)block.pid) & (heap->capacity - 1);
}

/* That of the block, or else the free one where it belongs. */
static size_t slot_of(const struct heap_blocks *heap, struct live_block block)
{
    size_t slot = home_of(heap, block);
    for (const struct live_block *at;
         at = &heap->slots[slot],
         at->address && (at->address != block.address || at->pid != block.pid);)
        slot = (slot + 1) & (heap->capacity - 1);
    return slot;
}

static void grow(struct heap_blocks *heap)
{
    struct heap_blocks old = *heap;
    heap->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
    heap->slots = allocate(heap->capacity, sizeof *heap->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].address)
            heap->slots[slot_of(heap, old.slots[i])] = old.slots[i];
    }
    free(old.slots);
}

/* Those after it in its run are put in again, so the slot may then hold another. */
static void end_slot(struct heap_blocks *heap, struct reader_context *context, size_t slot,
                     bool is_abandoned)
{
    builder_end_block(context->builder,
                      (struct block_end){heap->slots[slot].start, heap->last_time, is_abandoned});
    heap->slots[slot].address = 0;
    heap->count--;
    while (slot = (slot + 1) & (heap->capacity - 1), heap->slots[slot].address) {
        struct live_block later = heap->slots[slot];
        heap->slots[slot].address = 0;
        heap->slots[slot_of(heap, later)] = later;
    }
}

void heap_blocks_free(struct heap_blocks *heap)
{
    free(heap->slots);
}

/* Records */

/* A block is known by its time, so no two records have the same. */
static void advance(struct heap_blocks *heap, const struct perf_sample *record)
{
    heap->last_time = MAX(heap->last_time + 1, (int64_t)MIN(record->time, LATEST_TIME / 2));
}

bool heap_allocate(struct heap_blocks *heap, struct reader_context *context,
                   const struct perf_sample *record, uint64_t period, struct sample sample)
{
    if (!heap->has_series &&
        !builder_block_series(context->builder, context->input, reader_input(context)->side,
                              &heap->series, &context->error))
        return false;
    heap->has_series = true;
    if (!record->address)
        return true;
    if (2 * heap->count >= heap->capacity)
        grow(heap);
    advance(heap, record);
    struct live_block block = {record->address, heap->last_time, record->pid};
    /* It was freed in a way that the library does not see. */
    if (heap->slots[slot_of(heap, block)].address)
        end_slot(heap, context, slot_of(heap, block), false);
    heap->slots[slot_of(heap, block)] = block;
    heap->count++;

    /* A block stands for as many as it takes to be sampled once. */
    double size = (double)MIN(record->period, LARGEST_BLOCK);
    double objects =
        period > 1 && size > 0 ? fmin(-1 / expm1(-size / (double)period), INT32_MAX) : 1;
    double whole = floor(heap->spare_objects + objects);
    heap->spare_objects += objects - whole;
    sample.series = heap->series;
    sample.time = block.start;
    sample.weight = (uint64_t)fmin(round(size * objects), (double)LARGEST_BLOCK);
    return builder_add_block(context->builder, sample,
                             (struct block){.end = STILL_LIVE, .objects = (uint32_t)whole},
                             &context->error);
}

void heap_end(struct heap_blocks *heap, struct reader_context *context,
              const struct perf_sample *record)
{
    if (!heap->capacity)
        return;
    advance(heap, record);
    size_t slot =
        slot_of(heap, (struct live_block){.address = record->address, .pid = record->pid});
    if (record->period == HEAP_FREE && heap->slots[slot].address)
        end_slot(heap, context, slot, false);
    else if (record->period == HEAP_FREE) /* as the recording ends */
        builder_end_block(context->builder, (struct block_end){.end = heap->last_time});
    for (size_t i = 0; record->period != HEAP_FREE && i < heap->capacity; i++) {
        while (heap->slots[i].address && heap->slots[i].pid == record->pid)
            end_slot(heap, context, i, record->period == HEAP_EXIT);
    }
}
