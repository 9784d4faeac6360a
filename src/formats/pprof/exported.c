#include "formats/pprof/exported.h"

#include "base/number.h"
#include "formats/event_types.h"
#include "formats/pprof/schema.h"

/* Events */

void exported_add_type(struct exported *exported, struct span type, struct span unit)
{
    if (exported->type_count++ % EVENT_COLUMNS == COLUMN_WEIGHT)
        ARRAY_PUSH(exported->events, (struct exported_event){type, unit, NO_ID});
}

static bool find_state_series(struct exported *exported, enum run_state state, uint16_t *series)
{
    struct reader_context *context = exported->context;
    return builder_state_series(context->builder, context->input, reader_input(context)->side,
                                state, series, &context->error);
}

static bool find_plain_series(struct exported *exported, struct exported_event *event,
                              uint16_t *series)
{
    *series = (uint16_t)event->series;
    if (event->series != NO_ID)
        return true;
    struct event_type type = event_type_by_name(event->name, event->unit);
    uint32_t stated =
        id_map_get(&exported->facts.quantities, 0, (uint64_t)(event - exported->events.items));
    type.quantity = stated == NO_ID ? type.quantity : (enum quantity)stated;
    if (!reader_series(exported->context, type, series))
        return false;
    event->series = *series;
    return true;
}

static bool has_blocks(const struct exported *exported)
{
    return exported->facts.recording.heap.period > 0;
}

static bool add_block_series(struct exported *exported, struct span preferred)
{
    struct reader_context *context = exported->context;
    if (!builder_block_series(context->builder, context->input, reader_input(context)->side,
                              &exported->block_series, &context->error))
        return false;
    for (enum block_event event = BLOCKS_AT_PEAK; event < BLOCK_EVENTS; event++) {
        struct series *series = reader_series_at(
            context, (uint16_t)(exported->block_series + event - BLOCKS_ALLOCATED));
        series->preferred = span_is(preferred, series->event);
    }
    return true;
}

/* The series of waits are added as their samples come, as it is not known which states there are.
 */
bool exported_add_series(struct exported *exported, struct span preferred)
{
    if (exported->type_count % EVENT_COLUMNS)
        return FAIL(&exported->context->error, "the sample types of an export must come in pairs");
    if (has_blocks(exported))
        return add_block_series(exported, preferred);
    bool intervals = exported->facts.form.has_intervals;
    for (size_t i = 0; i < exported->events.count; i++) {
        struct exported_event *event = &exported->events.items[i];
        uint16_t series = 0;
        if (intervals && span_is(event->name, EVENT_OFF_CPU))
            continue;
        if (!(intervals && span_is(event->name, EVENT_WALL)
                  ? find_state_series(exported, STATE_RUNNING, &series)
                  : find_plain_series(exported, event, &series)))
            return false;
        reader_series_at(exported->context, series)->preferred = span_equal(event->name, preferred);
    }
    return true;
}

/* Frames */

enum frame_kind exported_kind(struct span name, struct span system_name)
{
    struct span mark = span_from(system_name, name.length);
    enum frame_kind kind = 0;
    if (!span_drop_prefix(&mark, " [") || !span_drop_suffix(&mark, "]"))
        return KIND_COUNT;
    while (kind < KIND_COUNT && !span_is(mark, frame_kind_name(kind)))
        kind++;
    return kind;
}

static bool is_of_native_stacks(const struct exported *exported)
{
    return is_exported(exported) && recording_is_native(reader_recording(exported->context));
}

bool exported_hides_inlines(const struct exported *exported)
{
    if (!is_of_native_stacks(exported))
        return false;
    enum inlining inlining = exported->context->options->inlining;
    return inlining == INLINE_NEVER ||
           (inlining == INLINE_UNWOUND && exported->facts.form.inlines_on_demand);
}

struct span exported_unknown_name(const struct exported *exported, struct span name,
                                  struct span module, struct buffer *scratch)
{
    if (!is_of_native_stacks(exported) || module.length == 0 ||
        exported->context->options->naming.unknown == UNKNOWN_BY_FUNCTION)
        return name;
    buffer_printf(scratch, "[%.*s+0x", SPAN_ARGS(module));
    if (!span_starts(name, buffer_string(scratch)))
        return name;
    scratch->length -= strlen("+0x");
    buffer_append(scratch, span_from(name, span_find_last_byte(name, ']')));
    return buffer_span(scratch);
}

uint32_t exported_root_frame(const struct exported *exported, uint32_t frame,
                             const struct pprof_labels *labels)
{
    const struct naming *naming = &exported->context->options->naming;
    const struct frames *frames = &exported->context->builder->profile.frames;
    struct span name = frames_name(frames, frame);
    if (!(naming->no_comm || naming->pid || naming->tid) ||
        frames_at(frames, frame)->kind != KIND_PROCESS ||
        frames_has(frames, frame, FRAME_TRUNCATED))
        return frame;
    if (naming->no_comm)
        return NO_ID;
    /* A name that is longer than its thread's has the ids already. */
    if (name.length != labels->thread.length || (labels->pid == NO_PID && labels->tid == NO_PID))
        return frame;
    struct buffer text = {0};
    buffer_set(&text, name);
    naming_append_ids(naming, &text, labels->pid, labels->tid);
    frame = reader_frame(exported->context, buffer_span(&text), SPAN(""), KIND_PROCESS);
    buffer_free(&text);
    return frame;
}

/* Samples */

static bool add(struct exported *exported, struct sample sample, const uint64_t *pair)
{
    struct reader_context *context = exported->context;
    unsigned decimals = (unsigned)exported->facts.form.decimals;
    uint64_t weight = pair[COLUMN_WEIGHT];
    if (weight > MAX_WEIGHT)
        return FAIL(&context->error, "this is a difference of exports; give both to ncflame diff");
    sample.count = (uint32_t)MIN(pair[COLUMN_COUNT], UINT32_MAX);
    sample.weight = weight / power_of_ten(decimals);
    uint64_t billionths = weight % power_of_ten(decimals) * power_of_ten(9 - decimals);
    return builder_add(context->builder, sample, (uint32_t)billionths, &context->error);
}

static bool follows_wait(const struct builder *builder, uint32_t input)
{
    const struct profile *profile = &builder->profile;
    if (!builder_has_samples(builder))
        return false;
    const struct sample *last =
        builder->held.count ? &ARRAY_LAST(builder->held).sample : &ARRAY_LAST(profile->samples);
    const struct series *series = &profile->series.items[last->series];
    return series->input == input && state_is_waiting(series->state);
}

static bool add_block(struct exported *exported, struct sample sample,
                      const struct pprof_labels *labels)
{
    struct reader_context *context = exported->context;
    if (labels->block_bytes < 0 || sample.time < 0 || sample.time > LATEST_TIME ||
        labels->block.end < sample.time)
        return FAIL(&context->error, "a block of the heap lacks its size, or its times");
    sample.series = exported->block_series;
    sample.weight = (uint64_t)labels->block_bytes;
    sample.count = 1;
    return builder_add_block(context->builder, sample, labels->block, &context->error);
}

bool exported_add_sample(struct exported *exported, uint32_t stack, const uint64_t *values,
                         const struct pprof_labels *labels)
{
    struct reader_context *context = exported->context;
    struct sample sample = pprof_labels_sample(labels, context);
    sample.stack = stack;
    if (has_blocks(exported))
        return add_block(exported, sample, labels);
    /* Views take an interval to have a time and a thread. */
    bool is_placed = sample.thread != NO_ID && sample.time >= 0 && sample.time <= LATEST_TIME;
    if ((labels->state != STATE_NONE || labels->is_waker) && !is_placed)
        return FAIL(&context->error, "a sample has a state, but no time or no thread");
    if (labels->is_waker && follows_wait(context->builder, context->input))
        builder_set_waker(context->builder,
                          (struct waker){sample.thread, sample.stack, exported->run_queue});
    if (labels->is_waker)
        return true;
    exported->run_queue = labels->run_queue;

    /* A wait is in two events, but is one sample. */
    for (size_t i = 0; i < exported->events.count; i++) {
        const uint64_t *pair = values + i * EVENT_COLUMNS;
        if (!pair[COLUMN_COUNT] && !pair[COLUMN_WEIGHT])
            continue;
        bool has_series =
            labels->state == STATE_NONE
                ? find_plain_series(exported, &exported->events.items[i], &sample.series)
                : find_state_series(exported, labels->state, &sample.series);
        if (!has_series || !add(exported, sample, pair))
            return false;
        if (labels->run_queue != NO_TIME && follows_wait(context->builder, context->input))
            builder_set_waker(context->builder,
                              (struct waker){NO_ID, ROOT_STACK, labels->run_queue});
        break;
    }
    return true;
}
