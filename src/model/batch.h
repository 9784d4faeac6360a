/*
 * Passes samples from a frozen builder of one input to another builder, with all that they need.
 * A batch shares no memory with either, so each builder can belong to a thread of its own.
 */
#ifndef NCFLAME_MODEL_BATCH_H
#define NCFLAME_MODEL_BATCH_H

#include "model/remap.h"

/* What the sender gained since the batch before, under the sender's ids. */
struct batch {
    struct tables tables;
    ARRAY(struct series) series; /* all of them */
    struct held_sample *samples;
    size_t sample_count;
    double weight[SIDES];
    struct input input; /* what reading revealed, with lines counted from the batch's start */
    ARRAY(struct module) modules; /* all of them */
    struct warnings warnings;
};

/* Takes the samples that `sender` holds back. `sent` is all zeros for its first batch. */
void batch_pack(struct batch *batch, struct builder *sender, struct table_sizes *sent);

/* Whether the batch stays clear of the limits on weights and series. */
bool batch_fits(const struct batch *batch, const struct profile *profile);

/*
 * Adds a batch that fits to `input`, which has had `lines_before` so far. A sender's batches must
 * come in order, each once, and with the same remap.
 */
void batch_unpack(struct batch *batch, struct remap *remap, struct builder *receiver,
                  uint32_t input, uint64_t lines_before);

/* Roughly the bytes that it holds. */
size_t batch_size(const struct batch *batch);

void batch_free(struct batch *batch);

#endif
