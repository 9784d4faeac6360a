/* Keeping only the recent past of a profile that grows for hours. */
#ifndef NCFLAME_MODEL_RETENTION_H
#define NCFLAME_MODEL_RETENTION_H

#include "model/remap.h"

/*
 * Drops the samples that are more than `window` nanoseconds older than their input's newest.
 * While the builder is frozen, only those that are held back.
 */
void retention_trim(struct builder *builder, int64_t window);

typedef void id_holder(void *holder, struct remap *remap);

/*
 * Frees the stacks, frames, names, threads and titles that dropped samples left behind. That
 * changes every id, so `remap_ids` is called to renumber those of `holder`. No analysis may be in
 * use.
 */
void retention_compact(struct builder *builder, id_holder *remap_ids, void *holder);

/* Roughly the bytes in those tables. */
size_t profile_table_size(const struct profile *profile);

#endif
