#include "model/retention.h"

#include "base/id_map.h"

static struct input *input_of(const struct profile *profile, const struct sample *sample)
{
    return &profile->inputs.items[profile->series.items[sample->series].input];
}

static void trim_held(struct builder *builder, int64_t window)
{
    const struct profile *profile = &builder->profile;
    int64_t newest = builder->held.count ? ARRAY_LAST(builder->held).sample.time : NO_TIME;
    size_t kept = 0;
    for (size_t i = 0; i < builder->held.count; i++) {
        const struct held_sample *held = &builder->held.items[i];
        int64_t end = held->is_block ? held->block.end : sample_end(profile, &held->sample);
        if (held->sample.time == NO_TIME || newest == NO_TIME || newest - end <= window)
            builder->held.items[kept++] = builder->held.items[i];
    }
    builder->held.count = kept;
}

static void forget_sample(struct profile *profile, const struct sample *sample)
{
    struct series *series = &profile->series.items[sample->series];
    series->weight -= sample->weight;
    series->samples -= sample->count;
    profile->total[series->side] -= sample->weight;
    profile->revision++;
}

/* Forgets what lies before `start`. Returns whether that leaves part of an interval. */
static bool cut_sample(struct profile *profile, struct sample *sample, int64_t start)
{
    if (sample_end(profile, sample) < start) {
        forget_sample(profile, sample);
        return false;
    }
    uint64_t weight = (uint64_t)(start - sample->time) * power_of_ten(profile->decimals);
    forget_sample(profile, &(struct sample){.weight = weight, .series = sample->series});
    sample->weight -= weight;
    sample->time = start;
    return true;
}

/* A block stays whole for as long as it is live. Otherwise it is forgotten. */
static bool outlives(struct profile *profile, const struct sample *sample,
                     const struct block *block, int64_t start)
{
    if (block->end < start)
        forget_sample(profile, sample);
    return block->end >= start;
}

void retention_trim(struct builder *builder, int64_t window)
{
    struct profile *profile = &builder->profile;
    if (builder->frozen) {
        trim_held(builder, window);
        return;
    }
    size_t kept = 0;
    size_t ids_kept = 0;
    size_t blocks_kept = 0;
    uint32_t wakers_kept = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        struct sample sample = profile->samples.items[i];
        struct input *input = input_of(profile, &sample);
        bool stays = sample.time == NO_TIME || input->last_time - sample.time <= window;
        const struct block *block = sample_block(profile, &profile->samples.items[i]);
        if (!stays) {
            input->first_time = input->last_time - window;
            stays = block ? outlives(profile, &sample, block, input->first_time)
                          : cut_sample(profile, &sample, input->first_time);
        }
        if (stays && profile->blocks.items && i < profile->blocks.count)
            profile->blocks.items[blocks_kept++] = profile->blocks.items[i];
        const struct waker *waker = sample_waking(profile, &profile->samples.items[i]);
        if (stays && i < profile->waker_ids.count)
            profile->waker_ids.items[ids_kept++] = waker ? wakers_kept : NO_ID;
        if (stays && waker)
            profile->wakers.items[wakers_kept++] = *waker;
        if (stays)
            profile->samples.items[kept++] = sample;
    }
    profile->waker_ids.count = ids_kept;
    profile->wakers.count = wakers_kept;
    profile->blocks.count = blocks_kept;
    if (kept < profile->samples.count)
        builder_seal(builder);
    profile->samples.count = kept;
}

size_t profile_table_size(const struct profile *profile)
{
    return stacks_count(&profile->stacks) * sizeof(struct stack_node) +
           profile->frames.names.arena.size + profile->title_texts.size +
           profile->locations.list.count * sizeof(struct location) +
           profile->frames.list.count * 3 * sizeof(struct frame) +
           profile->threads.count * 3 * sizeof(struct thread);
}

/* Keeps the titles of the processes that still have a thread, each once. */
static void compact_titles(struct builder *builder)
{
    struct profile *profile = &builder->profile;
    struct id_map last_title = {0}; /* by pid, counted from 1; or 0 */
    for (size_t i = 0; i < profile->threads.count && profile->titles.count; i++)
        id_map_set(&last_title, 0, (uint64_t)profile->threads.items[i].pid, 0);
    struct arena old_texts = profile->title_texts;
    size_t count = profile->titles.count;
    profile->title_texts = (struct arena){0};
    profile->titles.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct process_title title = profile->titles.items[i];
        uint32_t last = id_map_get(&last_title, 0, (uint64_t)title.pid);
        if (last == NO_ID ||
            (last && strcmp(profile->titles.items[last - 1].comm, title.comm) == 0 &&
             strcmp(profile->titles.items[last - 1].text, title.text) == 0))
            continue;
        builder_title(builder, title.pid, span_of(title.comm), span_of(title.text));
        id_map_set(&last_title, 0, (uint64_t)title.pid, (uint32_t)profile->titles.count);
    }
    arena_free(&old_texts);
    id_map_free(&last_title);
}

void retention_compact(struct builder *builder, id_holder *remap_ids, void *holder)
{
    struct tables old;
    struct remap remap = {0};
    tables_copy(&old, &builder->profile, &(struct table_sizes){0});
    builder_clear_tables(builder);
    remap_continue(&remap, &old, builder);
    for (size_t i = 0; i < builder->profile.samples.count; i++)
        remap_sample(&remap, &builder->profile.samples.items[i]);
    for (size_t i = 0; i < builder->profile.wakers.count; i++)
        remap_waker(&remap, &builder->profile.wakers.items[i]);
    for (size_t i = 0; i < builder->held.count; i++) {
        remap_sample(&remap, &builder->held.items[i].sample);
        if (!builder->held.items[i].is_block)
            remap_waker(&remap, &builder->held.items[i].waker);
    }
    builder->profile.revision++;
    remap_ids(holder, &remap);
    compact_titles(builder);
    remap_free(&remap);
    tables_free(&old);
}
