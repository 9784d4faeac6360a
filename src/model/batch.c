#include "model/batch.h"

#include "base/number.h"

enum {
    LOOK_AHEAD = 24
};

/* Packing */

static const char *pack_text(struct batch *batch, const char *text)
{
    return text ? arena_copy(&batch->texts, span_of(text)).data : NULL;
}

static void pack_tables(struct batch *batch, struct batch_sender *sender,
                        const struct profile *profile)
{
    const struct frames *frames = &profile->frames;
    for (; sender->frames < frames->list.count; sender->frames++) {
        struct batch_frame frame = {
            arena_copy(&batch->texts, frames_name(frames, sender->frames)),
            arena_copy(&batch->texts, frames_module(frames, sender->frames)),
            frames_at(frames, sender->frames)->kind,
        };
        ARRAY_PUSH(batch->frames, frame);
    }
    ARRAY_RESERVE(batch->stacks, stacks_count(&profile->stacks) - sender->stacks);
    for (; sender->stacks < stacks_count(&profile->stacks); sender->stacks++)
        ARRAY_PUSH(batch->stacks, *stacks_at(&profile->stacks, sender->stacks));
    for (; sender->threads < profile->threads.count; sender->threads++) {
        struct thread thread = profile->threads.items[sender->threads];
        thread.comm = arena_copy(&batch->texts, thread.comm);
        ARRAY_PUSH(batch->threads, thread);
    }
    for (; sender->series < profile->series.count; sender->series++) {
        struct series series = profile->series.items[sender->series];
        series.event = pack_text(batch, series.event);
        series.unit = pack_text(batch, series.unit);
        ARRAY_PUSH(batch->series, series);
    }
}

static void pack_findings(struct batch *batch, struct input *input)
{
    batch->input = (struct input){
        .command = pack_text(batch, input->command),
        .version = pack_text(batch, input->version),
        .lost_samples = input->lost_samples,
        .skipped_lines = input->skipped_lines,
        .first_skipped_line = input->first_skipped_line,
        .has_call_graphs = input->has_call_graphs,
    };
    input->lost_samples = input->skipped_lines = 0;
}

void batch_pack(struct batch *batch, struct batch_sender *sender, struct profile *profile)
{
    *batch = (struct batch){
        .first = sender->stacks == 0,
        .samples = profile->held.items,
        .sample_count = profile->held.count,
    };
    profile->held.items = NULL;
    ARRAY_FREE(profile->held);
    ARRAY_RESERVE(profile->held, batch->sample_count); /* the next is likely to be as large */
    for (size_t i = 0; i < batch->sample_count; i++)
        batch->weight += (double)batch->samples[i].sample.weight + 1;
    if (batch->first)
        *sender = (struct batch_sender){.frames = ROOT_FRAME + 1, .stacks = ROOT_STACK + 1};
    pack_tables(batch, sender, profile);
    pack_findings(batch, &profile->inputs.items[0]);
}

/* Unpacking */

static bool fits(const struct batch *batch, const struct profile *profile)
{
    uint64_t total = MAX(profile->total[SIDE_MAIN], profile->total[SIDE_BASE]);
    double whole_units = (double)total / (double)power_of_ten(profile->decimals);
    return whole_units + batch->weight < (double)MAX_WEIGHT / 2 &&
           profile->series.count + batch->series.count <= MAX_SERIES;
}

static void unpack_stacks(const struct batch *batch, struct batch_receiver *receiver,
                          struct stacks *stacks)
{
    const uint32_t *frames = receiver->frames.items;
    size_t known = receiver->stacks.count;
    for (size_t i = 0; i < batch->stacks.count; i++) {
        struct stack_node ahead = batch->stacks.items[MIN(i + LOOK_AHEAD, batch->stacks.count - 1)];
        if (ahead.parent < known)
            stacks_prefetch(stacks, receiver->stacks.items[ahead.parent], frames[ahead.label]);
        struct stack_node node = batch->stacks.items[i];
        uint32_t stack =
            stacks_child(stacks, receiver->stacks.items[node.parent], frames[node.label]);
        ARRAY_PUSH(receiver->stacks, stack);
    }
}

static void unpack_tables(const struct batch *batch, struct batch_receiver *receiver,
                          struct profile *profile)
{
    for (size_t i = 0; i < batch->frames.count; i++) {
        struct batch_frame frame = batch->frames.items[i];
        ARRAY_PUSH(receiver->frames,
                   frames_intern(&profile->frames, frame.name, frame.module, frame.kind));
    }
    unpack_stacks(batch, receiver, &profile->stacks);
    for (size_t i = 0; i < batch->threads.count; i++) {
        struct thread thread = batch->threads.items[i];
        ARRAY_PUSH(receiver->threads, profile_thread(profile, thread.comm, thread.pid, thread.tid));
    }
}

/* Nothing here fails, since the batch fits. */
static void unpack_samples(struct batch *batch, struct batch_receiver *receiver,
                           struct profile *profile, uint32_t input)
{
    struct error unused;
    for (size_t i = 0; i < batch->series.count; i++) {
        const struct series *series = &batch->series.items[i];
        uint16_t id = 0;
        profile_series(profile, input, series->side, span_of(series->event), span_of(series->unit),
                       &id, &unused);
        ARRAY_PUSH(receiver->series, id);
    }
    /* In a loop of its own, the waits for these ids overlap. */
    for (size_t i = 0; i < batch->sample_count; i++) {
        struct sample *sample = &batch->samples[i].sample;
        sample->stack = receiver->stacks.items[sample->stack];
        sample->series = receiver->series.items[sample->series];
        if (sample->thread != NO_ID)
            sample->thread = receiver->threads.items[sample->thread];
    }
    for (size_t i = 0; i < batch->sample_count; i++)
        profile_add(profile, batch->samples[i].sample, batch->samples[i].billionths, &unused);
}

static void unpack_findings(const struct input *found, struct profile *profile, struct input *input,
                            uint64_t lines_before)
{
    if (found->command && !input->command)
        input->command = profile_keep(profile, span_of(found->command));
    if (found->version && !input->version)
        input->version = profile_keep(profile, span_of(found->version));
    if (found->skipped_lines && !input->skipped_lines)
        input->first_skipped_line = lines_before + found->first_skipped_line;
    input->skipped_lines += found->skipped_lines;
    input->lost_samples += found->lost_samples;
    input->has_call_graphs = input->has_call_graphs || found->has_call_graphs;
}

bool batch_unpack(struct batch *batch, struct batch_receiver *receiver, struct profile *profile,
                  uint32_t input, uint64_t lines_before)
{
    if (!fits(batch, profile))
        return false;
    if (batch->first) {
        batch_receiver_free(receiver);
        ARRAY_PUSH(receiver->frames, ROOT_FRAME);
        ARRAY_PUSH(receiver->stacks, ROOT_STACK);
    }
    unpack_tables(batch, receiver, profile);
    unpack_samples(batch, receiver, profile, input);
    unpack_findings(&batch->input, profile, &profile->inputs.items[input], lines_before);
    return true;
}

size_t batch_size(const struct batch *batch)
{
    return batch->frames.count * sizeof(struct batch_frame) +
           batch->stacks.count * sizeof(struct stack_node) +
           batch->threads.count * sizeof(struct thread) +
           batch->sample_count * sizeof(struct held_sample) + batch->texts.size;
}

void batch_free(struct batch *batch)
{
    ARRAY_FREE(batch->frames);
    ARRAY_FREE(batch->stacks);
    ARRAY_FREE(batch->threads);
    ARRAY_FREE(batch->series);
    free(batch->samples);
    arena_free(&batch->texts);
    *batch = (struct batch){0};
}

void batch_receiver_free(struct batch_receiver *receiver)
{
    ARRAY_FREE(receiver->frames);
    ARRAY_FREE(receiver->stacks);
    ARRAY_FREE(receiver->threads);
    ARRAY_FREE(receiver->series);
}
