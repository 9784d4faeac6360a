#include "model/profile.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"

enum {
    MAX_DECIMALS = 9
};

_Static_assert(sizeof(struct sample) <= 32, "samples are kept by the million");

void profile_init(struct profile *profile)
{
    *profile = (struct profile){0};
    frames_init(&profile->frames);
    stacks_init(&profile->stacks);
}

void profile_free(struct profile *profile)
{
    frames_free(&profile->frames);
    stacks_free(&profile->stacks);
    ARRAY_FREE(profile->inputs);
    ARRAY_FREE(profile->series);
    ARRAY_FREE(profile->threads);
    strings_free(&profile->thread_names);
    ARRAY_FREE(profile->samples);
    ARRAY_FREE(profile->held);
    profile_seal_samples(profile);
    ARRAY_FREE(profile->warnings);
    arena_free(&profile->texts);
}

const char *profile_keep(struct profile *profile, struct span text)
{
    return arena_copy(&profile->texts, text).data;
}

uint32_t profile_add_input(struct profile *profile, const char *name, enum side side)
{
    struct input input = {
        .name = profile_keep(profile, span_of(name)),
        .format = "",
        .side = side,
        .first_time = NO_TIME,
        .last_time = NO_TIME,
    };
    input.path = input.name;
    ARRAY_PUSH(profile->inputs, input);
    return (uint32_t)profile->inputs.count - 1;
}

bool profile_series(struct profile *profile, uint32_t input, enum side side, struct span event,
                    struct span unit, uint16_t *series, struct error *error)
{
    event = span_head(event, span_find_byte(event, '\0'));
    for (size_t i = profile->series.count; i-- > 0;) {
        const struct series *known = &profile->series.items[i];
        if (known->input == input && known->side == side && span_is(event, known->event)) {
            *series = (uint16_t)i;
            return true;
        }
    }
    if (profile->series.count == MAX_SERIES)
        return FAIL(error, "more than the limit of %d events over all inputs", MAX_SERIES);
    *series = (uint16_t)profile->series.count;
    ARRAY_PUSH(profile->series, (struct series){.event = profile_keep(profile, event),
                                                .unit = profile_keep(profile, unit),
                                                .input = input,
                                                .side = side});
    return true;
}

void thread_append_id(struct buffer *name, char before, int64_t id)
{
    if (id == NO_PID)
        buffer_printf(name, "%c?", before);
    else
        buffer_printf(name, "%c%" PRId64, before, id);
}

uint32_t profile_thread(struct profile *profile, struct span comm, int64_t pid, int64_t tid)
{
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
static bool merge(struct profile *profile, const struct sample *sample)
{
    struct merge_index *index = &profile->merged;
    struct sample *samples = profile->samples.items;
    while (index->first_of_stack.count <= sample->stack)
        ARRAY_PUSH(index->first_of_stack, NO_ID);
    uint32_t *first = &index->first_of_stack.items[sample->stack];
    if (*first == NO_ID) {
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

void profile_seal_samples(struct profile *profile)
{
    ARRAY_FREE(profile->merged.first_of_stack);
    hash_free(&profile->merged.others);
}

static void note_time(struct input *input, int64_t time)
{
    if (input->first_time == NO_TIME || time < input->first_time)
        input->first_time = time;
    input->last_time = MAX(input->last_time, time);
}

bool profile_add(struct profile *profile, struct sample sample, uint32_t billionths,
                 struct error *error)
{
    if (sample.time == NO_TIME && profile->arrival_time)
        sample.time = profile->arrival_time;
    if (profile->frozen) {
        ARRAY_PUSH(profile->held, (struct held_sample){sample, billionths});
        return true;
    }
    if (!fit_weight(profile, &sample, billionths))
        return FAIL(error, "the total weight passes the limit of 2^63");
    struct series *series = &profile->series.items[sample.series];
    series->samples += sample.count;
    count_weight(profile, &sample);
    if (sample.time != NO_TIME)
        note_time(&profile->inputs.items[series->input], sample.time);

    bool apart = profile->keep_order || (profile->keep_times && sample.time != NO_TIME);
    if (profile->forget_cpus)
        sample.cpu = NO_CPU;
    if (!apart)
        sample.time = NO_TIME;
    if (apart || !merge(profile, &sample))
        ARRAY_PUSH(profile->samples, sample);
    profile->revision++;
    return true;
}

bool profile_thaw(struct profile *profile, struct error *error)
{
    bool ok = true;
    profile->frozen = false;
    for (size_t i = 0; i < profile->held.count && ok; i++)
        ok = profile_add(profile, profile->held.items[i].sample, profile->held.items[i].billionths,
                         error);
    ARRAY_FREE(profile->held);
    return ok;
}

void profile_retract_input(struct profile *profile)
{
    while (profile->series.count && ARRAY_LAST(profile->series).input == profile->inputs.count - 1)
        profile->series.count--;
    while (profile->samples.count && ARRAY_LAST(profile->samples).series >= profile->series.count)
        profile->samples.count--;
    while (profile->held.count && ARRAY_LAST(profile->held).sample.series >= profile->series.count)
        profile->held.count--;
    profile_seal_samples(profile); /* earlier inputs get no more samples to merge */
    recount_weights(profile);
    profile->revision++;
    profile->retractions++;
}

void profile_warn(struct profile *profile, enum warning_kind kind, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);

    bool known = false;
    for (size_t i = 0; i < profile->warnings.count; i++)
        known = known || span_is(buffer_span(&text), profile->warnings.items[i].text);
    if (!known)
        ARRAY_PUSH(profile->warnings,
                   (struct warning){profile_keep(profile, buffer_span(&text)), kind});
    buffer_free(&text);
}

bool profile_is_perf(const struct profile *profile)
{
    return profile->inputs.count && strcmp(profile->inputs.items[0].format, "perf") == 0;
}

int64_t input_duration(const struct input *input)
{
    if (input->duration > 0 || input->first_time == NO_TIME)
        return input->duration;
    return input->last_time - input->first_time;
}
