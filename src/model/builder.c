#include "model/builder.h"

#include "base/number.h"

enum {
    MAX_DECIMALS = 9
};

void builder_init(struct builder *builder, struct detail_kept keep)
{
    *builder = (struct builder){.keep = keep};
    frames_init(&builder->profile.frames);
    stacks_init(&builder->profile.stacks);
}

static void free_tables(struct profile *profile)
{
    frames_free(&profile->frames);
    stacks_free(&profile->stacks);
    locations_free(&profile->locations);
    ARRAY_FREE(profile->threads);
    strings_free(&profile->thread_names);
}

void builder_clear_tables(struct builder *builder)
{
    builder->profile.renumberings++;
    free_tables(&builder->profile);
    frames_init(&builder->profile.frames);
    stacks_init(&builder->profile.stacks);
    builder_seal(builder);
}

void builder_free(struct builder *builder)
{
    struct profile *profile = &builder->profile;
    free_tables(profile);
    ARRAY_FREE(profile->inputs);
    ARRAY_FREE(profile->series);
    ARRAY_FREE(profile->modules);
    ARRAY_FREE(profile->titles);
    arena_free(&profile->title_texts);
    strings_free(&builder->module_keys);
    buffer_free(&builder->key);
    ARRAY_FREE(profile->samples);
    ARRAY_FREE(profile->waker_ids);
    ARRAY_FREE(profile->wakers);
    ARRAY_FREE(profile->blocks);
    ARRAY_FREE(builder->held_ends);
    warnings_free(&profile->warnings);
    arena_free(&profile->texts);
    ARRAY_FREE(builder->held);
    builder_seal(builder);
}

const char *builder_keep(struct builder *builder, struct span text)
{
    return arena_copy(&builder->profile.texts, text).data;
}

uint32_t builder_add_input(struct builder *builder, const char *name, enum side side)
{
    struct profile *profile = &builder->profile;
    struct input input = {
        .name = builder_keep(builder, span_of(name)),
        .format = "",
        .side = side,
        .first_time = NO_TIME,
        .last_time = NO_TIME,
    };
    input.path = input.name;
    builder->has_stamps = false;
    builder->merged.floor = (uint32_t)profile->samples.count;
    hash_free(&builder->merged.others);
    ARRAY_PUSH(profile->inputs, input);
    return (uint32_t)profile->inputs.count - 1;
}

/* `wanted` has the input, the side and the state. */
static bool find_series(struct builder *builder, struct series wanted, struct event_type type,
                        uint16_t *series, struct error *error)
{
    struct profile *profile = &builder->profile;
    struct span event = span_head(type.name, span_find_byte(type.name, '\0'));
    size_t own = 0;
    for (size_t i = profile->series.count;
         i-- > 0 && profile->series.items[i].input == wanted.input; own++) {
        const struct series *known = &profile->series.items[i];
        if (known->side == wanted.side && known->state == wanted.state &&
            known->block_event == wanted.block_event && span_is(event, known->event)) {
            *series = (uint16_t)i;
            return true;
        }
    }
    if (own == MAX_EVENTS)
        return FAIL(error, "more than the limit of %d events", MAX_EVENTS);
    if (profile->series.count == MAX_SERIES)
        return FAIL(error,
                    "more than the limit of %d events over all inputs; merge some with fold first",
                    MAX_SERIES);
    *series = (uint16_t)profile->series.count;
    wanted.event = builder_keep(builder, event);
    wanted.unit = builder_keep(builder, type.unit);
    wanted.quantity = type.quantity;
    ARRAY_PUSH(profile->series, wanted);
    return true;
}

bool builder_series(struct builder *builder, uint32_t input, enum side side, struct event_type type,
                    uint16_t *series, struct error *error)
{
    return find_series(builder, (struct series){.input = input, .side = side}, type, series, error);
}

bool builder_state_series(struct builder *builder, uint32_t input, enum side side,
                          enum run_state state, uint16_t *series, struct error *error)
{
    struct event_type type = state == STATE_RUNNING
                                 ? event_type_of(EVENT_WALL, UNIT_NANOSECONDS, QUANTITY_WALL)
                                 : event_type_of(EVENT_OFF_CPU, UNIT_NANOSECONDS, QUANTITY_WAITING);
    return find_series(builder, (struct series){.input = input, .side = side, .state = state}, type,
                       series, error);
}

uint32_t builder_thread(struct builder *builder, struct span comm, int64_t pid, int64_t tid)
{
    struct profile *profile = &builder->profile;
    struct buffer name = {0};
    buffer_append(&name, comm);
    thread_append_id(&name, ' ', pid);
    thread_append_id(&name, '/', tid);
    uint32_t id = strings_intern(&profile->thread_names, buffer_span(&name));
    buffer_free(&name);
    if (id == profile->threads.count) {
        struct span kept = span_head(strings_text(&profile->thread_names, id), comm.length);
        ARRAY_PUSH(profile->threads, (struct thread){kept, pid, tid});
    }
    return id;
}

uint32_t builder_module(struct builder *builder, struct module module)
{
    struct profile *profile = &builder->profile;
    buffer_set(&builder->key, (struct span){(const char *)&module.input, sizeof module.input});
    buffer_add(&builder->key, module.build_id);
    buffer_add(&builder->key, " ");
    buffer_add(&builder->key, module.path);
    uint32_t id = strings_intern(&builder->module_keys, buffer_span(&builder->key));
    if (id == profile->modules.count)
        ARRAY_PUSH(profile->modules,
                   (struct module){.path = builder_keep(builder, span_of(module.path)),
                                   .build_id = builder_keep(builder, span_of(module.build_id)),
                                   .input = module.input});

    struct module *known = &profile->modules.items[id];
    known->state = module.state ? module.state : known->state;
    known->is_undated |= module.is_undated;
    known->inode = module.inode ? module.inode : known->inode;
    known->modified = module.modified ? module.modified : known->modified;
    known->is_executable |= module.is_executable;
    known->is_go |= module.is_go;
    return id;
}

void builder_rename_frame(struct builder *builder, uint32_t copy, uint32_t frame)
{
    struct profile *profile = &builder->profile;
    profile->frames.list.items[copy] = profile->frames.list.items[frame];
    profile->revision++;
    profile->rewrites++;
}

/* Weights */

static void count_weight(struct profile *profile, const struct sample *sample)
{
    struct series *series = &profile->series.items[sample->series];
    series->weight += sample->weight;
    profile->total[series->side] += sample->weight;
}

static void recount_weights(struct profile *profile)
{
    profile->total[SIDE_MAIN] = profile->total[SIDE_BASE] = 0;
    for (size_t i = 0; i < profile->series.count; i++)
        profile->series.items[i].weight = 0;
    for (size_t i = 0; i < profile->samples.count; i++)
        count_weight(profile, &profile->samples.items[i]);
}

/* Keeps one decimal more or one fewer in every weight. */
static void shift_decimals(struct profile *profile, bool more)
{
    for (size_t i = 0; i < profile->samples.count; i++) {
        uint64_t *weight = &profile->samples.items[i].weight;
        *weight = more ? *weight * 10 : (*weight + 5) / 10;
    }
    profile->decimals = more ? profile->decimals + 1 : profile->decimals - 1;
    recount_weights(profile);
    profile->rewrites++;
}

static void make_room_for_fraction(struct profile *profile, uint32_t billionths)
{
    /* The margin stops a total near the limit from being shifted back and forth. */
    while (billionths % power_of_ten(MAX_DECIMALS - profile->decimals) != 0 &&
           MAX(profile->total[SIDE_MAIN], profile->total[SIDE_BASE]) < MAX_WEIGHT / 20)
        shift_decimals(profile, true);
}

/* Turns whole units and a fraction into the profile's fixed point, giving up decimals to fit. */
static bool fit_weight(struct profile *profile, struct sample *sample, uint32_t billionths)
{
    enum side side = profile->series.items[sample->series].side;
    if (billionths == 0 && profile->decimals == 0)
        return sample->weight <= MAX_WEIGHT - profile->total[side];
    make_room_for_fraction(profile, billionths);
    for (;;) {
        uint64_t step = power_of_ten(MAX_DECIMALS - profile->decimals);
        uint64_t weight = 0;
        if (!__builtin_mul_overflow(sample->weight, power_of_ten(profile->decimals), &weight) &&
            !__builtin_add_overflow(weight, (billionths + step / 2) / step, &weight) &&
            weight <= MAX_WEIGHT - profile->total[side]) {
            sample->weight = weight;
            return true;
        }
        if (profile->decimals == 0)
            return false;
        shift_decimals(profile, false);
    }
}

/* Samples */

static bool merge_into(struct sample *known, const struct sample *sample)
{
    if (known->stack != sample->stack || known->thread != sample->thread ||
        known->cpu != sample->cpu || known->series != sample->series ||
        sample->count > UINT32_MAX - known->count)
        return false;
    known->weight += sample->weight;
    known->count += sample->count;
    return true;
}

/* Merges `sample` into one that is there; or fails, and indexes it as the next to be added. */
static bool merge(struct builder *builder, const struct sample *sample)
{
    struct profile *profile = &builder->profile;
    struct merge_index *index = &builder->merged;
    struct sample *samples = profile->samples.items;
    while (index->first_of_stack.count <= sample->stack)
        ARRAY_PUSH(index->first_of_stack, NO_ID);
    uint32_t *first = &index->first_of_stack.items[sample->stack];
    if (*first == NO_ID || *first < index->floor) {
        *first = (uint32_t)profile->samples.count;
        return false;
    }
    if (merge_into(&samples[*first], sample))
        return true;

    uint32_t hash = hash_pair((uint64_t)sample->thread << 32 | sample->stack,
                              (uint64_t)sample->cpu << 16 | sample->series);
    struct hash_probe probe = hash_probe(&index->others, hash);
    for (uint32_t id = hash_next(&probe); id != NO_ID; id = hash_next(&probe)) {
        if (merge_into(&samples[id], sample))
            return true;
    }
    hash_add(&index->others, hash, (uint32_t)profile->samples.count);
    return false;
}

void builder_seal(struct builder *builder)
{
    ARRAY_FREE(builder->merged.first_of_stack);
    builder->merged.floor = 0;
    hash_free(&builder->merged.others);
}

static void note_time(struct input *input, int64_t time, int64_t end)
{
    if (input->first_time == NO_TIME || time < input->first_time)
        input->first_time = time;
    input->last_time = MAX(input->last_time, end);
}

bool builder_add(struct builder *builder, struct sample sample, uint32_t billionths,
                 struct error *error)
{
    struct profile *profile = &builder->profile;
    builder->has_stamps |= sample.time != NO_TIME;
    if (sample.time < 0 || sample.time > LATEST_TIME)
        sample.time =
            builder->arrival_time && !builder->has_stamps ? builder->arrival_time : NO_TIME;
    if (builder->frozen) {
        ARRAY_PUSH(
            builder->held,
            (struct held_sample){.sample = sample, .waker = NO_WAKER, .billionths = billionths});
        return true;
    }
    if (!fit_weight(profile, &sample, billionths))
        return FAIL(error, "the total weight passes the limit of 2^63");
    struct series *series = &profile->series.items[sample.series];
    series->samples += sample.count;
    series->timed |= sample.time != NO_TIME;
    count_weight(profile, &sample);
    struct input *input = &profile->inputs.items[series->input];
    /* A block may be older than the part of a recording that an export states. */
    if (sample.time != NO_TIME && !(series->block_event && sample.time < input->first_time))
        note_time(input, sample.time, sample_end(profile, &sample));

    bool apart = builder->keep.order || series->block_event ||
                 ((builder->keep.times || series->state) && sample.time != NO_TIME);
    if (!builder->keep.cpus)
        sample.cpu = NO_CPU;
    if (!apart)
        sample.time = NO_TIME;
    if (apart || !merge(builder, &sample))
        ARRAY_PUSH(profile->samples, sample);
    profile->revision++;
    return true;
}

void builder_set_waker(struct builder *builder, struct waker waker)
{
    struct profile *profile = &builder->profile;
    if (builder->frozen) {
        ARRAY_LAST(builder->held).waker = waker;
        return;
    }
    while (profile->waker_ids.count < profile->samples.count)
        ARRAY_PUSH(profile->waker_ids, NO_ID);
    ARRAY_LAST(profile->waker_ids) = (uint32_t)profile->wakers.count;
    ARRAY_PUSH(profile->wakers, waker);
}

/* Blocks */

bool builder_block_series(struct builder *builder, uint32_t input, enum side side, uint16_t *series,
                          struct error *error)
{
    for (enum block_event event = BLOCKS_AT_PEAK; event < BLOCK_EVENTS; event++) {
        struct series wanted = {.input = input,
                                .side = side,
                                .block_event = event,
                                .preferred = event == BLOCKS_AT_PEAK};
        uint16_t id = 0;
        if (!find_series(builder, wanted, block_event_type(event), &id, error))
            return false;
        *series = event == BLOCKS_ALLOCATED ? id : *series;
    }
    return true;
}

bool builder_add_block(struct builder *builder, struct sample sample, struct block block,
                       struct error *error)
{
    struct profile *profile = &builder->profile;
    if (!builder_add(builder, sample, 0, error))
        return false;
    if (builder->frozen) {
        ARRAY_LAST(builder->held).block = block;
        ARRAY_LAST(builder->held).is_block = true;
        return true;
    }
    while (profile->blocks.count < profile->samples.count)
        ARRAY_PUSH(profile->blocks, block);
    struct input *input = &profile->inputs.items[profile->series.items[sample.series].input];
    if (block.end != STILL_LIVE && sample.time >= input->first_time)
        input->last_time = MAX(input->last_time, block.end);
    return true;
}

/* Among items that start with a sample: that of the newest input at a time, or else `count`. */
static size_t find_by_time(const struct profile *profile, const void *items, size_t count,
                           size_t size, int64_t time)
{
    for (size_t first = 0, end = count; first < end;) {
        size_t middle = first + (end - first) / 2;
        const struct sample *sample = (const void *)((const char *)items + middle * size);
        const struct series *series = &profile->series.items[sample->series];
        bool is_newest = series->input + 1 == profile->inputs.count;
        if (is_newest && sample->time == time)
            return series->block_event ? middle : count;
        if (!is_newest || sample->time < time)
            first = middle + 1;
        else
            end = middle;
    }
    return count;
}

void builder_end_block(struct builder *builder, struct block_end end)
{
    struct profile *profile = &builder->profile;
    struct block *block = NULL;
    if (builder->frozen) {
        size_t held = find_by_time(profile, builder->held.items, builder->held.count,
                                   sizeof *builder->held.items, end.start);
        if (held < builder->held.count)
            block = &builder->held.items[held].block;
        else
            ARRAY_PUSH(builder->held_ends, end);
    } else {
        size_t index = find_by_time(profile, profile->samples.items, profile->samples.count,
                                    sizeof *profile->samples.items, end.start);
        block = index < profile->samples.count ? &profile->blocks.items[index] : NULL;
        ARRAY_LAST(profile->inputs).last_time = MAX(ARRAY_LAST(profile->inputs).last_time, end.end);
        profile->revision++;
    }
    if (block)
        *block = (struct block){end.end, block->objects, end.is_abandoned};
}

/* Held samples */

bool builder_add_held(struct builder *builder, const struct held_sample *held, struct error *error)
{
    if (held->is_block)
        return builder_add_block(builder, held->sample, held->block, error);
    if (!builder_add(builder, held->sample, held->billionths, error))
        return false;
    if (waker_is_known(held->waker))
        builder_set_waker(builder, held->waker);
    return true;
}

bool builder_thaw(struct builder *builder, struct error *error)
{
    bool ok = true;
    builder->frozen = false;
    for (size_t i = 0; i < builder->held_ends.count; i++)
        builder_end_block(builder, builder->held_ends.items[i]);
    ARRAY_FREE(builder->held_ends);
    for (size_t i = 0; i < builder->held.count && ok; i++)
        ok = builder_add_held(builder, &builder->held.items[i], error);
    ARRAY_FREE(builder->held);
    return ok;
}

void builder_retract_input(struct builder *builder)
{
    struct profile *profile = &builder->profile;
    while (profile->series.count &&
           ARRAY_LAST(profile->series).input == profile->inputs.count - 1) {
        profile->total[ARRAY_LAST(profile->series).side] -= ARRAY_LAST(profile->series).weight;
        profile->series.count--;
    }
    while (profile->samples.count && ARRAY_LAST(profile->samples).series >= profile->series.count)
        profile->samples.count--;
    while (profile->waker_ids.count > profile->samples.count) {
        uint32_t id = profile->waker_ids.items[--profile->waker_ids.count];
        profile->wakers.count = MIN(profile->wakers.count, id);
    }
    profile->blocks.count = MIN(profile->blocks.count, profile->samples.count);
    while (builder->held.count && ARRAY_LAST(builder->held).sample.series >= profile->series.count)
        builder->held.count--;
    builder_seal(builder); /* earlier inputs get no more samples to merge */
    profile->revision++;
    profile->rewrites++;
}

void builder_title(struct builder *builder, int64_t pid, struct span comm, struct span text)
{
    struct arena *texts = &builder->profile.title_texts;
    struct process_title title = {pid, arena_copy(texts, comm).data, arena_copy(texts, text).data};
    ARRAY_PUSH(builder->profile.titles, title);
}
