/* How many bytes are live, from moment to moment. */
#ifndef NCFLAME_QUERY_HEAP_LIVE_BYTES_H
#define NCFLAME_QUERY_HEAP_LIVE_BYTES_H

#include "query/selection.h"

/* An allocation or a free. */
struct heap_step {
    int64_t time;
    int64_t weight; /* by which the live bytes change */
    const struct sample *sample;
};

struct heap_steps {
    struct heap_step *items;
    size_t count;
    size_t capacity;
};

/* Adds those of a block, with times from `origin` on. */
void heap_steps_add(struct heap_steps *steps, const struct profile *profile,
                    const struct sample *sample, int64_t origin);

void heap_steps_sort(struct heap_steps *steps);

/* Sets the peaks of a selection of blocks. They are of all its threads and stacks, as memory is. */
void heap_find_peaks(struct selection *selection);

#endif
