#include "model/batch.h"

#include "base/number.h"

/* Leaves room for the rounding of sums in floating point. */
#define SAFE_WEIGHT ((double)MAX_WEIGHT * 0.99)

static const char *pack_text(struct batch *batch, const char *text)
{
    return text ? arena_copy(&batch->tables.texts, span_of(text)).data : NULL;
}

static void pack_samples(struct batch *batch, struct builder *sender)
{
    const struct profile *profile = &sender->profile;
    for (size_t i = 0; i < profile->series.count; i++) {
        struct series series = profile->series.items[i];
        series.event = pack_text(batch, series.event);
        series.unit = pack_text(batch, series.unit);
        ARRAY_PUSH(batch->series, series);
    }
    batch->samples = sender->held.items;
    batch->sample_count = sender->held.count;
    sender->held.items = NULL;
    ARRAY_FREE(sender->held);
    ARRAY_RESERVE(sender->held, batch->sample_count); /* the next is likely to be as large */
    for (size_t i = 0; i < batch->sample_count; i++) {
        const struct sample *sample = &batch->samples[i].sample;
        batch->weight[profile->series.items[sample->series].side] += (double)sample->weight + 1;
    }
}

static void pack_findings(struct batch *batch, struct profile *profile)
{
    struct input *input = &profile->inputs.items[0];
    batch->input = (struct input){
        .format = input->format, .symfs = input->symfs, .is_folded = input->is_folded};
    recording_merge(&batch->input.recording, &input->recording, &batch->tables.texts);
    input->recording = (struct recording){0};
    for (size_t i = 0; i < profile->modules.count; i++) {
        struct module module = profile->modules.items[i];
        module.path = pack_text(batch, module.path);
        module.build_id = pack_text(batch, module.build_id);
        ARRAY_PUSH(batch->modules, module);
    }
    batch->warnings = profile->warnings;
    profile->warnings = (struct warnings){0};
}

void batch_pack(struct batch *batch, struct builder *sender, struct table_sizes *sent)
{
    *batch = (struct batch){0};
    tables_copy(&batch->tables, &sender->profile, sent);
    pack_samples(batch, sender);
    pack_findings(batch, &sender->profile);
}

bool batch_fits(const struct batch *batch, const struct profile *profile)
{
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        double total = (double)profile->total[side] / (double)power_of_ten(profile->decimals);
        if (batch->weight[side] > 0 && total + batch->weight[side] > SAFE_WEIGHT)
            return false;
    }
    size_t own = 0;
    while (own < profile->series.count &&
           profile->series.items[profile->series.count - 1 - own].input + 1 ==
               profile->inputs.count)
        own++;
    return own + batch->series.count <= MAX_EVENTS &&
           profile->series.count + batch->series.count <= MAX_SERIES;
}

/* Nothing here fails, since the batch fits. */
static void unpack_samples(struct batch *batch, struct remap *remap, uint32_t input)
{
    struct builder *receiver = remap->to;
    struct error unused;
    uint16_t *ids = allocate(batch->series.count, sizeof *ids);
    for (size_t i = 0; i < batch->series.count; i++) {
        const struct series *series = &batch->series.items[i];
        if (series->block_event)
            builder_block_series(receiver, input, series->side, &ids[i], &unused);
        else if (series->state)
            builder_state_series(receiver, input, series->side, series->state, &ids[i], &unused);
        else
            builder_series(receiver, input, series->side, series_type(series), &ids[i], &unused);
        receiver->profile.series.items[ids[i]].preferred |=
            series->preferred && !series->block_event;
    }
    /* A loop of its own lets the cache misses for these ids overlap. */
    for (size_t i = 0; i < batch->sample_count; i++) {
        struct sample *sample = &batch->samples[i].sample;
        remap_sample(remap, sample);
        if (!batch->samples[i].is_block)
            remap_waker(remap, &batch->samples[i].waker);
        sample->series = ids[sample->series];
    }
    for (size_t i = 0; i < batch->sample_count; i++)
        builder_add_held(receiver, &batch->samples[i], &unused);
    free(ids);
}

static void unpack_findings(struct input *found, struct builder *receiver, struct input *input,
                            uint64_t lines_before)
{
    input->format = *input->format ? input->format : found->format;
    input->symfs = found->symfs ? found->symfs : input->symfs;
    input->is_folded |= found->is_folded;
    if (found->recording.text.skipped)
        found->recording.text.first_skipped += lines_before;
    recording_merge(&input->recording, &found->recording, &receiver->profile.texts);
}

void batch_unpack(struct batch *batch, struct remap *remap, struct builder *receiver,
                  uint32_t input, uint64_t lines_before)
{
    struct profile *profile = &receiver->profile;
    remap->modules.count = 0;
    for (size_t i = 0; i < batch->modules.count; i++) {
        batch->modules.items[i].input = input;
        ARRAY_PUSH(remap->modules, builder_module(receiver, batch->modules.items[i]));
    }
    remap_continue(remap, &batch->tables, receiver);
    remap_all(remap);
    if (batch->input.recording.heap.peak_time)
        profile->inputs.items[input].first_time = batch->input.first_time; /* an export's own */
    unpack_samples(batch, remap, input);
    unpack_findings(&batch->input, receiver, &profile->inputs.items[input], lines_before);

    for (size_t i = 0; i < batch->warnings.list.count; i++) {
        const struct warning *warning = &batch->warnings.list.items[i];
        warnings_add(&profile->warnings, input, warning->kind, "%s", warning->text);
    }
}

size_t batch_size(const struct batch *batch)
{
    return tables_size(&batch->tables) + batch->sample_count * sizeof(struct held_sample);
}

void batch_free(struct batch *batch)
{
    tables_free(&batch->tables);
    ARRAY_FREE(batch->series);
    ARRAY_FREE(batch->modules);
    free(batch->samples);
    warnings_free(&batch->warnings);
    *batch = (struct batch){0};
}
