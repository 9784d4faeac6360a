/* Writes a stream again as it is read, with the addresses that unwinding found in place of each
 * copy of the stack. So no memory or register of the program is saved. */
#ifndef NCFLAME_FORMATS_PERF_DATA_RESAVING_H
#define NCFLAME_FORMATS_PERF_DATA_RESAVING_H

#include "formats/perf_data/stacks.h"

struct resaving {
    struct buffer *out; /* NULL if nothing is saved */
    bool ends_round;    /* once the samples that are due have been written */
    bool has_told_copy_size;
};

void resaving_begin(struct resaving *resaving, struct buffer *out);

/* Takes each record as it is read. Samples with a copy are left for later. */
void resaving_add(struct resaving *resaving, const struct perf_record *record,
                  const struct perf_events *events);

/* Takes each sample once its stack has been made. */
void resaving_add_unwound(struct resaving *resaving, const struct perf_record *record,
                          const struct stack_source *source, const struct stack_maker *maker);

#endif
