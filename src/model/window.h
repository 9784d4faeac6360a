/* Keeping only the recent past of a profile that grows for hours. */
#ifndef NCFLAME_MODEL_WINDOW_H
#define NCFLAME_MODEL_WINDOW_H

#include "model/profile.h"

/*
 * Drops the samples that are more than `window` nanoseconds older than their input's newest.
 * While the profile is frozen, only those that are held back.
 */
void window_trim(struct profile *profile, int64_t window);

/*
 * Dropped samples leave their stacks, frames, names and threads behind. A carrier gives the profile
 * new tables with only what is in use. That changes every id, so whoever holds one must have it
 * carried over between the carrier's beginning and its end.
 */
struct carrier {
    struct profile *profile;
    struct profile old; /* its tables alone */
    uint32_t *new_stack;
    uint32_t *new_thread; /* plus one, so that zero is not yet carried */
    ARRAY(uint32_t) way;
};

void carrier_begin(struct carrier *carrier, struct profile *profile);
void carrier_end(struct carrier *carrier);

/* NO_ID stays NO_ID. */
uint32_t carry_name(struct carrier *carrier, uint32_t name);
uint32_t carry_frame(struct carrier *carrier, uint32_t frame);
uint32_t carry_stack(struct carrier *carrier, uint32_t stack);
uint32_t carry_thread(struct carrier *carrier, uint32_t thread);

/* Roughly the bytes in those tables. */
size_t window_table_size(const struct profile *profile);

#endif
