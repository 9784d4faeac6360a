/*
 * Gives the frames, stacks and threads of one profile their ids in another. It serves parallel
 * loading, adding a staged input, and compacting a profile into itself.
 */
#ifndef NCFLAME_MODEL_REMAP_H
#define NCFLAME_MODEL_REMAP_H

#include "model/builder.h"

/* How many of each kind of item a profile's tables hold. */
struct table_sizes {
    uint32_t names;
    uint32_t frames;
    uint32_t stacks;
    uint32_t threads;
    uint32_t files;
    uint32_t locations;
};

/* A copy of a profile's tables from some ids on. It shares no memory with the profile. */
struct tables {
    struct table_sizes first;
    ARRAY(struct span) names;
    ARRAY(struct frame) frames;
    ARRAY(struct stack_node) stacks;
    ARRAY(uint32_t) stack_locations; /* as far as any has one */
    ARRAY(struct thread) threads;
    ARRAY(struct span) files;
    ARRAY(struct location) locations;
    struct arena texts;
};

/* Copies what is past `copied`, and brings that up to date. */
void tables_copy(struct tables *tables, const struct profile *profile, struct table_sizes *copied);

/* Roughly the bytes that they hold. */
size_t tables_size(const struct tables *tables);
void tables_free(struct tables *tables);

struct id_list {
    uint32_t *items;
    size_t count;
    size_t capacity;
};

/* All zeros at first. */
struct remap {
    const struct tables *from;
    struct builder *to;
    /* By old id: the new one, or NO_ID until it is asked for. */
    struct id_list names;
    struct id_list frames;
    struct id_list stacks;
    struct id_list threads;
    struct id_list files;
    struct id_list locations; /* from the first on */
    struct id_list modules;   /* set by the owner; those past its end keep their ids */
    struct id_list path;
};

/* Takes up the next tables of a profile. Those before them must have been remapped in full. */
void remap_continue(struct remap *remap, const struct tables *from, struct builder *to);

/* Adds all items, in their order, so that they get the ids that reading would have given them. */
void remap_all(struct remap *remap);

/* Each adds the item if it is new. */
uint32_t remap_frame(struct remap *remap, uint32_t frame);
uint32_t remap_stack(struct remap *remap, uint32_t stack);

/* NO_LOCATION and NO_ID stay as they are. */
uint32_t remap_location(struct remap *remap, uint32_t location);
uint32_t remap_thread(struct remap *remap, uint32_t thread);

static inline void remap_sample(struct remap *remap, struct sample *sample)
{
    uint32_t stack = remap->stacks.items[sample->stack];
    sample->stack = stack == NO_ID ? remap_stack(remap, sample->stack) : stack;
    sample->thread = remap_thread(remap, sample->thread);
}

static inline void remap_waker(struct remap *remap, struct waker *waker)
{
    if (waker->thread != NO_ID)
        *waker = (struct waker){remap_thread(remap, waker->thread),
                                remap_stack(remap, waker->stack), waker->run_queue};
}

void remap_free(struct remap *remap);

#endif
