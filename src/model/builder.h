/* Makes a profile. The policy and the indexes of loading are here, and not in the profile. */
#ifndef NCFLAME_MODEL_BUILDER_H
#define NCFLAME_MODEL_BUILDER_H

#include "model/profile.h"

/* Samples that differ only in details that are not kept are merged into one. */
struct detail_kept {
    bool times;
    bool cpus;
    bool lines; /* stacks have locations */
    bool order; /* no samples are merged */
};

/* A sample that arrived while the builder was frozen. */
struct held_sample {
    struct sample sample;
    union {
        struct waker waker;
        struct block block;
    };
    uint32_t billionths;
    bool is_block;
};

/* The end of the block that was allocated at `start`. */
struct block_end {
    int64_t start;
    int64_t end;
    bool is_abandoned;
};

/* Finds the sample that a new one merges into. Most stacks have one, which needs no hashing. */
struct merge_index {
    ARRAY(uint32_t) first_of_stack; /* or NO_ID */
    uint32_t floor;                 /* samples before it are of earlier inputs, and count as none */
    struct hash_index others;
};

/* Must stay where it is while its profile is in use. */
struct builder {
    struct profile profile;
    struct detail_kept keep;
    int64_t arrival_time; /* if it is not 0, the time of samples that come without one */
    bool has_stamps;      /* the newest input's samples bring times, so that one is not used */
    bool frozen;          /* new samples are held back */
    ARRAY(struct held_sample) held;
    ARRAY(struct block_end) held_ends;
    struct merge_index merged;
    struct strings module_keys; /* numbered like the modules */
    struct buffer key;
};

void builder_init(struct builder *builder, struct detail_kept keep);
void builder_free(struct builder *builder);

/* A copy of `text` that lasts as long as the profile. */
const char *builder_keep(struct builder *builder, struct span text);

uint32_t builder_add_input(struct builder *builder, const char *name, enum side side);

/* Finds or adds a series of the newest input. Fails when there are too many. */
bool builder_series(struct builder *builder, uint32_t input, enum side side, struct event_type type,
                    uint16_t *series, struct error *error);

/* The same for the intervals of one state. */
bool builder_state_series(struct builder *builder, uint32_t input, enum side side,
                          enum run_state state, uint16_t *series, struct error *error);

uint32_t builder_thread(struct builder *builder, struct span comm, int64_t pid, int64_t tid);

void builder_title(struct builder *builder, int64_t pid, struct span comm, struct span text);

/* Finds or adds a module by its input, path and build id, and updates what it tells of the rest. */
uint32_t builder_module(struct builder *builder, struct module module);

/* Makes a frame from frames_add_copy() the same as another, in all stacks that hold it. */
void builder_rename_frame(struct builder *builder, uint32_t copy, uint32_t frame);

/*
 * Adds a sample whose weight is in whole units, plus a fraction in billionths.
 * Fails when the total would pass MAX_WEIGHT.
 */
bool builder_add(struct builder *builder, struct sample sample, uint32_t billionths,
                 struct error *error);

/* Gives a waker to the wait that was added last. */
void builder_set_waker(struct builder *builder, struct waker waker);

/* Adds the series of all block events, and gives the one that blocks belong to. */
bool builder_block_series(struct builder *builder, uint32_t input, enum side side, uint16_t *series,
                          struct error *error);

/* The sample must have a time. */
bool builder_add_block(struct builder *builder, struct sample sample, struct block block,
                       struct error *error);

/* For a block of the newest input, whose times must rise strictly. It also makes that last so long.
 */
void builder_end_block(struct builder *builder, struct block_end end);

/* Adds a sample that another builder, or this one, has held back. */
bool builder_add_held(struct builder *builder, const struct held_sample *held, struct error *error);

static inline bool builder_has_samples(const struct builder *builder)
{
    return builder->profile.samples.count > 0 || builder->held.count > 0;
}

/* From now on, new samples are not merged into those that are there. This frees some memory. */
void builder_seal(struct builder *builder);

/* Ends a freeze, and adds what was held back. */
bool builder_thaw(struct builder *builder, struct error *error);

/* Forgets the series and samples of the newest input, so that it can be read another way. */
void builder_retract_input(struct builder *builder);

/* Empties the frames, stacks and threads. The caller gives the samples new ids. */
void builder_clear_tables(struct builder *builder);

#endif
