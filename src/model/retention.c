#include "model/retention.h"

static struct input *input_of(const struct profile *profile, const struct sample *sample)
{
    return &profile->inputs.items[profile->series.items[sample->series].input];
}

static void trim_held(struct profile *profile, int64_t window)
{
    int64_t newest = profile->held.count ? ARRAY_LAST(profile->held).sample.time : NO_TIME;
    size_t kept = 0;
    for (size_t i = 0; i < profile->held.count; i++) {
        int64_t time = profile->held.items[i].sample.time;
        if (time == NO_TIME || newest == NO_TIME || newest - time <= window)
            profile->held.items[kept++] = profile->held.items[i];
    }
    profile->held.count = kept;
}

static void forget_sample(struct profile *profile, const struct sample *sample)
{
    struct series *series = &profile->series.items[sample->series];
    series->weight -= sample->weight;
    series->samples -= sample->count;
    profile->total[series->side] -= sample->weight;
    profile->revision++;
}

void retention_trim(struct profile *profile, int64_t window)
{
    if (profile->frozen) {
        trim_held(profile, window);
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        struct input *input = input_of(profile, sample);
        if (sample->time == NO_TIME || input->last_time - sample->time <= window) {
            profile->samples.items[kept++] = *sample;
        } else {
            forget_sample(profile, sample);
            input->first_time = input->last_time - window;
        }
    }
    if (kept < profile->samples.count)
        profile_seal_samples(profile);
    profile->samples.count = kept;
}

size_t profile_table_size(const struct profile *profile)
{
    return stacks_count(&profile->stacks) * sizeof(struct stack_node) +
           profile->frames.names.arena.size +
           profile->frames.list.count * 3 * sizeof(struct frame) +
           profile->threads.count * 3 * sizeof(struct thread);
}

uint32_t remap_frame(struct remap *remap, uint32_t frame)
{
    const struct frames *old = &remap->old.frames;
    if (frame == NO_ID || frame == ROOT_FRAME)
        return frame;
    return frames_intern(&remap->profile->frames, frames_name(old, frame),
                         frames_module(old, frame), frames_at(old, frame)->kind);
}

uint32_t remap_name(struct remap *remap, uint32_t name)
{
    if (name == NO_ID || name == ROOT_NAME)
        return name;
    struct frames *frames = &remap->profile->frames;
    return frames_at(frames, frames_intern_name(frames, frames_text(&remap->old.frames, name)))
        ->name;
}

uint32_t remap_stack(struct remap *remap, uint32_t stack)
{
    uint32_t at = stack;
    for (; at != ROOT_STACK && !remap->new_stack[at];
         at = stacks_at(&remap->old.stacks, at)->parent)
        ARRAY_PUSH(remap->way, at);
    while (remap->way.count) {
        uint32_t next = remap->way.items[--remap->way.count];
        uint32_t frame = remap_frame(remap, stacks_at(&remap->old.stacks, next)->label);
        remap->new_stack[next] = stacks_child(&remap->profile->stacks, remap->new_stack[at], frame);
        at = next;
    }
    return remap->new_stack[stack];
}

uint32_t remap_thread(struct remap *remap, uint32_t thread)
{
    if (thread == NO_ID)
        return NO_ID;
    if (!remap->new_thread[thread]) {
        const struct thread *old = &remap->old.threads.items[thread];
        remap->new_thread[thread] =
            profile_thread(remap->profile, old->comm, old->pid, old->tid) + 1;
    }
    return remap->new_thread[thread] - 1;
}

static void remap_sample(struct remap *remap, struct sample *sample)
{
    sample->stack = remap_stack(remap, sample->stack);
    sample->thread = remap_thread(remap, sample->thread);
}

static void swap_tables(struct profile *a, struct profile *b)
{
    struct profile was = *a;
    a->frames = b->frames;
    a->stacks = b->stacks;
    a->threads = b->threads;
    a->thread_names = b->thread_names;
    b->frames = was.frames;
    b->stacks = was.stacks;
    b->threads = was.threads;
    b->thread_names = was.thread_names;
}

void remap_begin(struct remap *remap, struct profile *profile)
{
    *remap = (struct remap){
        .profile = profile,
        .new_stack = allocate(stacks_count(&profile->stacks), sizeof *remap->new_stack),
        .new_thread = allocate(profile->threads.count, sizeof *remap->new_thread),
    };
    profile_init(&remap->old);
    swap_tables(profile, &remap->old);
    for (size_t i = 0; i < profile->samples.count; i++)
        remap_sample(remap, &profile->samples.items[i]);
    for (size_t i = 0; i < profile->held.count; i++)
        remap_sample(remap, &profile->held.items[i].sample);
    profile_seal_samples(profile);
}

void remap_end(struct remap *remap)
{
    profile_free(&remap->old);
    free(remap->new_stack);
    free(remap->new_thread);
    ARRAY_FREE(remap->way);
}
