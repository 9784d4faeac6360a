/* Pairs the sampled allocations of `record --heap` with their ends. They come in the order of time.
 */
#ifndef NCFLAME_FORMATS_PERF_DATA_HEAP_H
#define NCFLAME_FORMATS_PERF_DATA_HEAP_H

#include "formats/context.h"
#include "formats/perf_data/records.h"

/*
 * A sample of the first has the block's address, and its size as the period; the event's own period
 * is the mean distance between samples, in bytes. One of the second has a heap_end as its period.
 */
#define HEAP_ALLOCATION_EVENT "heap-allocation"
#define HEAP_END_EVENT "heap-end"

enum heap_end {
    HEAP_FREE,     /* of the block at its address */
    HEAP_FREE_ALL, /* of its process, as by an exec */
    HEAP_EXIT,     /* the process has ended without freeing the rest */
};

struct live_block {
    uint64_t address; /* 0 in a free slot */
    int64_t start;
    int32_t pid;
};

/* All zeros at first. */
struct heap_blocks {
    struct live_block *slots;
    size_t capacity; /* 0 or a power of two */
    size_t count;
    uint16_t series;
    bool has_series;
    int64_t last_time;
    double spare_objects; /* what rounding has left over */
};

/* `sample` has the stack and the thread. False after setting the context's error. */
bool heap_allocate(struct heap_blocks *heap, struct reader_context *context,
                   const struct perf_sample *record, uint64_t period, struct sample sample);

void heap_end(struct heap_blocks *heap, struct reader_context *context,
              const struct perf_sample *record);

void heap_blocks_free(struct heap_blocks *heap);

#endif
