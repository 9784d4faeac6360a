#include "model/parcel.h"

#include "base/number.h"

enum {
    LOOK_AHEAD = 24
};

/* Packing */

static const char *pack_text(struct parcel *parcel, const char *text)
{
    return text ? arena_copy(&parcel->texts, span_of(text)).data : NULL;
}

static void pack_tables(struct parcel *parcel, struct parcel_sender *sender,
                        const struct profile *profile)
{
    const struct frames *frames = &profile->frames;
    for (; sender->frames < frames->list.count; sender->frames++) {
        struct packed_frame frame = {
            arena_copy(&parcel->texts, frames_name(frames, sender->frames)),
            arena_copy(&parcel->texts, frames_module(frames, sender->frames)),
            frames_at(frames, sender->frames)->kind,
        };
        ARRAY_PUSH(parcel->frames, frame);
    }
    ARRAY_RESERVE(parcel->stacks, stacks_count(&profile->stacks) - sender->stacks);
    for (; sender->stacks < stacks_count(&profile->stacks); sender->stacks++)
        ARRAY_PUSH(parcel->stacks, *stacks_at(&profile->stacks, sender->stacks));
    for (; sender->threads < profile->threads.count; sender->threads++) {
        struct thread thread = profile->threads.items[sender->threads];
        thread.comm = arena_copy(&parcel->texts, thread.comm);
        ARRAY_PUSH(parcel->threads, thread);
    }
    for (; sender->series < profile->series.count; sender->series++) {
        struct series series = profile->series.items[sender->series];
        series.event = pack_text(parcel, series.event);
        series.unit = pack_text(parcel, series.unit);
        ARRAY_PUSH(parcel->series, series);
    }
}

static void pack_findings(struct parcel *parcel, struct input *input)
{
    parcel->input = (struct input){
        .command = pack_text(parcel, input->command),
        .version = pack_text(parcel, input->version),
        .lost_samples = input->lost_samples,
        .skipped_lines = input->skipped_lines,
        .first_skipped_line = input->first_skipped_line,
        .has_call_graphs = input->has_call_graphs,
    };
    input->lost_samples = input->skipped_lines = 0;
}

void parcel_pack(struct parcel *parcel, struct parcel_sender *sender, struct profile *profile)
{
    *parcel = (struct parcel){
        .first = sender->stacks == 0,
        .samples = profile->held.items,
        .sample_count = profile->held.count,
    };
    profile->held.items = NULL;
    ARRAY_FREE(profile->held);
    ARRAY_RESERVE(profile->held, parcel->sample_count); /* the next is likely to be as large */
    for (size_t i = 0; i < parcel->sample_count; i++)
        parcel->weight += (double)parcel->samples[i].sample.weight + 1;
    if (parcel->first)
        *sender = (struct parcel_sender){.frames = ROOT_FRAME + 1, .stacks = ROOT_STACK + 1};
    pack_tables(parcel, sender, profile);
    pack_findings(parcel, &profile->inputs.items[0]);
}

/* Unpacking */

static bool fits(const struct parcel *parcel, const struct profile *profile)
{
    uint64_t total = MAX(profile->total[SIDE_MAIN], profile->total[SIDE_BASE]);
    double whole_units = (double)total / (double)power_of_ten(profile->decimals);
    return whole_units + parcel->weight < (double)MAX_WEIGHT / 2 &&
           profile->series.count + parcel->series.count <= MAX_SERIES;
}

static void unpack_stacks(const struct parcel *parcel, struct parcel_receiver *receiver,
                          struct stacks *stacks)
{
    const uint32_t *frames = receiver->frames.items;
    size_t known = receiver->stacks.count;
    for (size_t i = 0; i < parcel->stacks.count; i++) {
        struct stack_node ahead =
            parcel->stacks.items[MIN(i + LOOK_AHEAD, parcel->stacks.count - 1)];
        if (ahead.parent < known)
            stacks_prefetch(stacks, receiver->stacks.items[ahead.parent], frames[ahead.label]);
        struct stack_node node = parcel->stacks.items[i];
        uint32_t stack =
            stacks_child(stacks, receiver->stacks.items[node.parent], frames[node.label]);
        ARRAY_PUSH(receiver->stacks, stack);
    }
}

static void unpack_tables(const struct parcel *parcel, struct parcel_receiver *receiver,
                          struct profile *profile)
{
    for (size_t i = 0; i < parcel->frames.count; i++) {
        struct packed_frame frame = parcel->frames.items[i];
        ARRAY_PUSH(receiver->frames,
                   frames_intern(&profile->frames, frame.name, frame.module, frame.kind));
    }
    unpack_stacks(parcel, receiver, &profile->stacks);
    for (size_t i = 0; i < parcel->threads.count; i++) {
        struct thread thread = parcel->threads.items[i];
        ARRAY_PUSH(receiver->threads, profile_thread(profile, thread.comm, thread.pid, thread.tid));
    }
}

/* Nothing here fails, since the parcel fits. */
static void unpack_samples(struct parcel *parcel, struct parcel_receiver *receiver,
                           struct profile *profile, uint32_t input)
{
    struct error unused;
    for (size_t i = 0; i < parcel->series.count; i++) {
        const struct series *series = &parcel->series.items[i];
        uint16_t id = 0;
        profile_series(profile, input, series->side, span_of(series->event), span_of(series->unit),
                       &id, &unused);
        ARRAY_PUSH(receiver->series, id);
    }
    /* In a loop of its own, the waits for these ids overlap. */
    for (size_t i = 0; i < parcel->sample_count; i++) {
        struct sample *sample = &parcel->samples[i].sample;
        sample->stack = receiver->stacks.items[sample->stack];
        sample->series = receiver->series.items[sample->series];
        if (sample->thread != NO_ID)
            sample->thread = receiver->threads.items[sample->thread];
    }
    for (size_t i = 0; i < parcel->sample_count; i++)
        profile_add(profile, parcel->samples[i].sample, parcel->samples[i].billionths, &unused);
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

bool parcel_unpack(struct parcel *parcel, struct parcel_receiver *receiver, struct profile *profile,
                   uint32_t input, uint64_t lines_before)
{
    if (!fits(parcel, profile))
        return false;
    if (parcel->first) {
        parcel_receiver_free(receiver);
        ARRAY_PUSH(receiver->frames, ROOT_FRAME);
        ARRAY_PUSH(receiver->stacks, ROOT_STACK);
    }
    unpack_tables(parcel, receiver, profile);
    unpack_samples(parcel, receiver, profile, input);
    unpack_findings(&parcel->input, profile, &profile->inputs.items[input], lines_before);
    return true;
}

size_t parcel_size(const struct parcel *parcel)
{
    return parcel->frames.count * sizeof(struct packed_frame) +
           parcel->stacks.count * sizeof(struct stack_node) +
           parcel->threads.count * sizeof(struct thread) +
           parcel->sample_count * sizeof(struct held_sample) + parcel->texts.size;
}

void parcel_free(struct parcel *parcel)
{
    ARRAY_FREE(parcel->frames);
    ARRAY_FREE(parcel->stacks);
    ARRAY_FREE(parcel->threads);
    ARRAY_FREE(parcel->series);
    free(parcel->samples);
    arena_free(&parcel->texts);
    *parcel = (struct parcel){0};
}

void parcel_receiver_free(struct parcel_receiver *receiver)
{
    ARRAY_FREE(receiver->frames);
    ARRAY_FREE(receiver->stacks);
    ARRAY_FREE(receiver->threads);
    ARRAY_FREE(receiver->series);
}
