/*
 * Passes samples from one profile to another, with the frames, stacks and threads that they need.
 * A batch shares no memory with either, so each profile can belong to a thread of its own.
 * Unpacking gives new things the ids that they would have got from reading their text there.
 */
#ifndef NCFLAME_MODEL_BATCH_H
#define NCFLAME_MODEL_BATCH_H

#include "model/profile.h"

struct batch_frame {
    struct span name;
    struct span module;
    enum frame_kind kind;
};

/* What a sender's profile gained since the batch before, under the sender's ids. */
struct batch {
    bool first; /* of its profile */
    ARRAY(struct batch_frame) frames;
    ARRAY(struct stack_node) stacks;
    ARRAY(struct thread) threads;
    ARRAY(struct series) series;
    struct held_sample *samples;
    size_t sample_count;
    double weight;
    struct input input; /* what reading revealed, with lines counted from the batch's start */
    struct arena texts;
};

/* How much of a profile has been sent. All zeros for a new one. */
struct batch_sender {
    uint32_t frames;
    uint32_t stacks;
    uint32_t threads;
    uint32_t series;
};

/* The receiver's id for each of one sender's. All zeros at first. */
struct batch_receiver {
    ARRAY(uint32_t) frames;
    ARRAY(uint32_t) stacks;
    ARRAY(uint32_t) threads;
    ARRAY(uint16_t) series;
};

/* Takes the samples that a frozen profile holds back, and the findings of its one input. */
void batch_pack(struct batch *batch, struct batch_sender *sender, struct profile *profile);

/*
 * Adds a batch to `input`, which has had `lines_before` so far. A sender's batches must come in
 * order, and each only once. If it would come near a limit, this changes nothing and returns false.
 */
bool batch_unpack(struct batch *batch, struct batch_receiver *receiver, struct profile *profile,
                  uint32_t input, uint64_t lines_before);

/* Roughly the bytes that it holds. */
size_t batch_size(const struct batch *batch);

void batch_free(struct batch *batch);
void batch_receiver_free(struct batch_receiver *receiver);

#endif
