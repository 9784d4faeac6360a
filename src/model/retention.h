/* Keeping only the recent past of a profile that grows for hours. */
#ifndef NCFLAME_MODEL_RETENTION_H
#define NCFLAME_MODEL_RETENTION_H

#include "model/profile.h"

/*
 * Drops the samples that are more than `window` nanoseconds older than their input's newest.
 * While the profile is frozen, only those that are held back.
 */
void retention_trim(struct profile *profile, int64_t window);

/*
 * Dropped samples leave their stacks, frames, names and threads behind. A remap gives the profile
 * new tables with only what is in use. That changes every id, so whoever holds one must have it
 * carried over between the remap's beginning and its end.
 */
struct remap {
    struct profile *profile;
    struct profile old; /* its tables alone */
    uint32_t *new_stack;
    uint32_t *new_thread; /* plus one, so that zero is not yet carried */
    ARRAY(uint32_t) way;
};

void remap_begin(struct remap *remap, struct profile *profile);
void remap_end(struct remap *remap);

/* NO_ID stays NO_ID. */
uint32_t remap_name(struct remap *remap, uint32_t name);
uint32_t remap_frame(struct remap *remap, uint32_t frame);
uint32_t remap_stack(struct remap *remap, uint32_t stack);
uint32_t remap_thread(struct remap *remap, uint32_t thread);

/* Roughly the bytes in those tables. */
size_t profile_table_size(const struct profile *profile);

#endif
