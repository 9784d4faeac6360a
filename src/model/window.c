#include "model/window.h"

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

void window_trim(struct profile *profile, int64_t window)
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

size_t window_table_size(const struct profile *profile)
{
    return stacks_count(&profile->stacks) * sizeof(struct stack_node) +
           profile->frames.names.arena.size +
           profile->frames.list.count * 3 * sizeof(struct frame) +
           profile->threads.count * 3 * sizeof(struct thread);
}

uint32_t carry_frame(struct carrier *carrier, uint32_t frame)
{
    const struct frames *old = &carrier->old.frames;
    if (frame == NO_ID || frame == ROOT_FRAME)
        return frame;
    return frames_intern(&carrier->profile->frames, frames_name(old, frame),
                         frames_module(old, frame), frames_at(old, frame)->kind);
}

uint32_t carry_name(struct carrier *carrier, uint32_t name)
{
    if (name == NO_ID || name == ROOT_NAME)
        return name;
    struct frames *frames = &carrier->profile->frames;
    return frames_at(frames, frames_intern_name(frames, frames_text(&carrier->old.frames, name)))
        ->name;
}

uint32_t carry_stack(struct carrier *carrier, uint32_t stack)
{
    uint32_t at = stack;
    for (; at != ROOT_STACK && !carrier->new_stack[at];
         at = stacks_at(&carrier->old.stacks, at)->parent)
        ARRAY_PUSH(carrier->way, at);
    while (carrier->way.count) {
        uint32_t next = carrier->way.items[--carrier->way.count];
        uint32_t frame = carry_frame(carrier, stacks_at(&carrier->old.stacks, next)->label);
        carrier->new_stack[next] =
            stacks_child(&carrier->profile->stacks, carrier->new_stack[at], frame);
        at = next;
    }
    return carrier->new_stack[stack];
}

uint32_t carry_thread(struct carrier *carrier, uint32_t thread)
{
    if (thread == NO_ID)
        return NO_ID;
    if (!carrier->new_thread[thread]) {
        const struct thread *old = &carrier->old.threads.items[thread];
        carrier->new_thread[thread] =
            profile_thread(carrier->profile, old->comm, old->pid, old->tid) + 1;
    }
    return carrier->new_thread[thread] - 1;
}

static void carry_sample(struct carrier *carrier, struct sample *sample)
{
    sample->stack = carry_stack(carrier, sample->stack);
    sample->thread = carry_thread(carrier, sample->thread);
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

void carrier_begin(struct carrier *carrier, struct profile *profile)
{
    *carrier = (struct carrier){
        .profile = profile,
        .new_stack = allocate(stacks_count(&profile->stacks), sizeof *carrier->new_stack),
        .new_thread = allocate(profile->threads.count, sizeof *carrier->new_thread),
    };
    profile_init(&carrier->old);
    swap_tables(profile, &carrier->old);
    for (size_t i = 0; i < profile->samples.count; i++)
        carry_sample(carrier, &profile->samples.items[i]);
    for (size_t i = 0; i < profile->held.count; i++)
        carry_sample(carrier, &profile->held.items[i].sample);
    profile_seal_samples(profile);
}

void carrier_end(struct carrier *carrier)
{
    profile_free(&carrier->old);
    free(carrier->new_stack);
    free(carrier->new_thread);
    ARRAY_FREE(carrier->way);
}
