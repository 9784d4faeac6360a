/* Java Flight Recorder's binary recordings: which events become samples, and with what weight. */
#include <math.h>

#include "base/number.h"
#include "formats/format.h"
#include "formats/jfr/chunk.h"
#include "formats/jfr/events.h"
#include "formats/jfr/stacks.h"

/* Times beyond this are damage, and differences of those below it cannot overflow. */
#define LATEST_TIME (INT64_MAX / 2)

/* What is done to each chunk, in this order. */
enum stage {
    STAGE_BEGIN,
    STAGE_LOAD,
    STAGE_SCAN,
    STAGE_COLLECT,
    STAGE_ADD,
};

enum {
    EVENTS_IN_STEP = 4096
};

struct jfr {
    struct reader_context *context;
    uint64_t offset; /* of the current chunk */
    enum stage stage;
    int64_t pid;
    struct jfr_clock clock;
    struct jfr_census census;
    bool has_samples;

    /* Of the current chunk. */
    struct jfr_chunk chunk;
    struct jfr_stacks stacks;
    bool by_jvm; /* rather than by async-profiler */
    bool present[JFR_SOURCES];
    bool has_runnable; /* samples, whose source is known only after the scan */
    uint16_t series[JFR_SOURCES];
    struct wire events; /* that the stage has yet to visit */
    ARRAY(struct sample) samples;
    size_t added;
};

static struct span type_name(const struct jfr *jfr, struct jfr_value event)
{
    return jfr->chunk.values.types.list.items[event.type].name;
}

/* Only the JVM defines this type, and it does so whether or not there are such events. */
static bool is_by_jvm(const struct jfr_types *types)
{
    for (size_t i = 0; i < types->list.count; i++) {
        if (span_is(types->list.items[i].name, "jdk.NativeMethodSample"))
            return true;
    }
    return false;
}

/* The JVM samples only threads that run, whatever it says of their state. */
static enum jfr_state state_of(struct jfr *jfr, struct jfr_value event)
{
    if (jfr->by_jvm)
        return JFR_STATE_OTHER;
    jfr->stacks.name.length = 0;
    jfr_get_text(&jfr->chunk.values, event, "state", &jfr->stacks.name);
    return jfr_state_of(buffer_span(&jfr->stacks.name));
}

static enum jfr_source source_of_type(const struct jfr *jfr, struct jfr_value event)
{
    enum jfr_source source = jfr_source_of(type_name(jfr, event));
    return source == JFR_PARK && !jfr->by_jvm ? JFR_LOCK_PARK : source;
}

/* The recording as a whole */

static void read_jvm_information(struct jfr *jfr, struct jfr_value event)
{
    struct jfr_values *values = &jfr->chunk.values;
    struct input *input = reader_input(jfr->context);
    uint64_t pid = jfr_get_integer(values, event, "pid");
    jfr->pid = pid > 0 && pid <= INT64_MAX ? (int64_t)pid : NO_PID;
    if (input->recording.version)
        return;
    struct buffer text = {0};
    jfr_get_text(values, event, "jvmVersion", &text);
    struct span version = buffer_span(&text); /* "NAME (VERSION) for PLATFORM, built on ..." */
    input->recording.version =
        reader_keep(jfr->context, span_head(version, span_find(version, " for ")));
    buffer_set(&text, SPAN("java "));
    jfr_get_text(values, event, "javaArguments", &text);
    input->recording.command = reader_keep(jfr->context, span_trim(buffer_span(&text)));
    buffer_free(&text);
}

static void scan_sample(struct jfr *jfr, struct jfr_value event, enum jfr_source source)
{
    jfr->has_samples = true;
    if (source == JFR_CPU) {
        enum jfr_state state = state_of(jfr, event);
        jfr->clock.has_jvm_samples = jfr->clock.has_jvm_samples || jfr->by_jvm;
        jfr_clock_note(&jfr->clock, jfr->context, state);
        if (state == JFR_STATE_RUNNABLE) {
            jfr->has_runnable = true;
            return;
        }
        source = jfr_clock_source(&jfr->clock, state);
    }
    jfr->present[source] = true;
}

/* Notes what must be known before any sample is made. */
static void scan_event(struct jfr *jfr, struct jfr_value event)
{
    struct span type = type_name(jfr, event);
    enum jfr_source source = source_of_type(jfr, event);
    if (source < JFR_SOURCES)
        scan_sample(jfr, event, source);
    else if (!jfr->has_samples)
        jfr_census_add(&jfr->census, type)->has_stacks |=
            jfr_exists(jfr_get(&jfr->chunk.values, event, "stackTrace"));
    if (span_is(type, "jdk.JVMInformation"))
        read_jvm_information(jfr, event);
    else if (span_is(type, "jdk.DataLoss"))
        reader_warn(jfr->context,
                    "the JVM dropped events; raise memorysize in -XX:FlightRecorderOptions");
}

static bool add_series(struct jfr *jfr)
{
    if (jfr->has_runnable)
        jfr->present[jfr_clock_source(&jfr->clock, JFR_STATE_RUNNABLE)] = true;
    for (size_t i = 0; i < JFR_SOURCES; i++) {
        if (!jfr->present[i])
            continue;
        if (!reader_series(jfr->context, jfr_event_type((enum jfr_source)i), &jfr->series[i]))
            return false;
        reader_series_at(jfr->context, jfr->series[i])->preferred = i == JFR_CPU;
    }
    return true;
}

/* Samples */

static int64_t time_of(struct jfr *jfr, struct jfr_value event)
{
    const struct jfr_chunk *chunk = &jfr->chunk;
    uint64_t ticks = jfr_get_integer(&jfr->chunk.values, event, "startTime");
    double offset = (double)(int64_t)(ticks - chunk->start_ticks) * chunk->tick;
    if (chunk->start > LATEST_TIME || fabs(offset) >= 0x1p61)
        return NO_TIME;
    return CLAMP((int64_t)chunk->start + (int64_t)offset, 0, LATEST_TIME);
}

static uint64_t weight_of(struct jfr *jfr, struct jfr_value event,
                          const struct jfr_source_info *source)
{
    if (!source->weight)
        return 1;
    uint64_t weight = jfr_get_integer(&jfr->chunk.values, event, source->weight);
    if (weight > INT64_MAX)
        return 0; /* negative: the JVM's way to say that it does not know */
    if (span_is(span_of(source->unit), UNIT_NANOSECONDS))
        return (uint64_t)fmin((double)weight * jfr->chunk.tick, (double)MAX_WEIGHT);
    return weight;
}

static void collect_sample(struct jfr *jfr, struct jfr_value event)
{
    struct jfr_values *values = &jfr->chunk.values;
    enum jfr_source index = source_of_type(jfr, event);
    bool by_buffer = index == JFR_IN_TLAB || index == JFR_OUTSIDE_TLAB;
    if (index == JFR_SOURCES || (by_buffer && jfr->present[JFR_ALLOCATION]))
        return; /* the two accounts of allocation cover the same bytes */
    if (index == JFR_CPU)
        index = jfr_clock_source(&jfr->clock, state_of(jfr, event));
    const struct jfr_source_info *source = &jfr_sources[index];
    uint32_t stack = jfr_stack(&jfr->stacks, jfr_get(values, event, "stackTrace"));
    if (jfr->chunk.cut && jfr->stacks.incomplete)
        return;
    uint64_t weight = weight_of(jfr, event, source);
    struct sample sample =
        plain_sample(jfr->series[index], stack, weight, jfr_sample_count(index, weight));
    sample.time = time_of(jfr, event);
    sample.thread = jfr_thread(&jfr->stacks, jfr_get(values, event, source->thread), jfr->pid);
    ARRAY_PUSH(jfr->samples, sample);
}

static int by_time(const void *left, const void *right)
{
    const struct sample *a = left;
    const struct sample *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->stack, b->stack);
}

/* Stages. Each does a step's worth of its work, and returns whether that was the last. */

static bool visit_events(struct jfr *jfr, void (*visit)(struct jfr *jfr, struct jfr_value event))
{
    struct jfr_value event;
    for (int i = 0; i < EVENTS_IN_STEP; i++) {
        if (!jfr_next_event(&jfr->chunk, &jfr->events, &event)) {
            jfr->events = jfr->chunk.events;
            return true;
        }
        visit(jfr, event);
    }
    return false;
}

static bool begin_chunk(struct jfr *jfr)
{
    jfr_chunk_begin(&jfr->chunk, jfr->context, jfr->offset);
    memset(jfr->present, 0, sizeof jfr->present);
    jfr->has_runnable = false;
    jfr->samples.count = jfr->added = 0;
    jfr->stacks = (struct jfr_stacks){.context = jfr->context, .values = &jfr->chunk.values};
    return true;
}

static bool load_chunk(struct jfr *jfr)
{
    if (jfr_chunk_load(&jfr->chunk, jfr->context->file))
        return false;
    jfr_chunk_index(&jfr->chunk);
    jfr->by_jvm = is_by_jvm(&jfr->chunk.values.types);
    jfr->events = jfr->chunk.events;
    return true;
}

static bool scan_events(struct jfr *jfr)
{
    bool ended = visit_events(jfr, scan_event);
    if (ended && wire_ok(&jfr->events) && !add_series(jfr))
        wire_locate_error(&jfr->chunk.events);
    return ended;
}

static bool collect_samples(struct jfr *jfr)
{
    bool ended = visit_events(jfr, collect_sample);
    if (ended)
        ARRAY_SORT(jfr->samples, by_time); /* they were written one thread's buffer at a time */
    return ended;
}

static bool add_samples(struct jfr *jfr)
{
    size_t end = MIN(jfr->added + EVENTS_IN_STEP, jfr->samples.count);
    for (; jfr->added < end && wire_ok(&jfr->events); jfr->added++) {
        if (!reader_add(jfr->context, jfr->samples.items[jfr->added]))
            wire_locate_error(&jfr->chunk.events);
    }
    return jfr->added == jfr->samples.count;
}

static void end_chunk(struct jfr *jfr)
{
    struct reader_context *context = jfr->context;
    struct input *input = reader_input(context);
    context->cut = context->cut || jfr->chunk.cut;
    /* The samples' clock is the wall clock. */
    if (!input->recording.clock.wall && jfr->chunk.start <= LATEST_TIME)
        input->recording.clock =
            (struct clock_reading){(int64_t)jfr->chunk.start, (int64_t)jfr->chunk.start};
    /* The samples of a chunk that was cut short do not cover the time that it states. */
    if (context->cut)
        input->recording.duration = 0;
    else if (jfr->chunk.duration <= (uint64_t)(LATEST_TIME - input->recording.duration))
        input->recording.duration += (int64_t)jfr->chunk.duration;
    jfr->offset += jfr->chunk.size;
    jfr_stacks_free(&jfr->stacks);
    jfr_chunk_free(&jfr->chunk);
}

static enum step_result conclude(struct jfr *jfr)
{
    if (jfr->has_samples || jfr->context->cut || jfr->census.tallies.count == 0)
        return STEP_DONE;
    jfr_census_fail(&jfr->census, &jfr->context->error);
    return STEP_FAILED;
}

static enum step_result step(void *reader)
{
    static bool (*const stages[])(struct jfr * jfr) = {
        [STAGE_BEGIN] = begin_chunk,       [STAGE_LOAD] = load_chunk, [STAGE_SCAN] = scan_events,
        [STAGE_COLLECT] = collect_samples, [STAGE_ADD] = add_samples,
    };
    struct jfr *jfr = reader;
    struct reader_context *context = jfr->context;
    if (jfr->offset >= context->file_size)
        return conclude(jfr);
    bool ended = stages[jfr->stage](jfr);
    if (jfr->chunk.file.failed)
        return STEP_FAILED;
    if (ended && jfr->stage == STAGE_ADD)
        end_chunk(jfr);
    if (ended)
        jfr->stage = jfr->stage == STAGE_ADD ? STAGE_BEGIN : jfr->stage + 1;
    if (jfr->stage == STAGE_COLLECT)
        context->share = (double)(jfr->offset + jfr->events.at) / (double)context->file_size;
    return STEP_MORE;
}

static void *open_reader(struct reader_context *context)
{
    struct jfr *jfr = allocate(1, sizeof *jfr);
    jfr->context = context;
    jfr->pid = NO_PID;
    reader_recording(context)->profiler = PROFILER_JFR;
    reader_recording(context)->stacks.callers = CALLERS_MARKED;
    return jfr;
}

static void close_reader(void *reader)
{
    struct jfr *jfr = reader;
    jfr_stacks_free(&jfr->stacks);
    jfr_chunk_free(&jfr->chunk);
    jfr_census_free(&jfr->census);
    ARRAY_FREE(jfr->samples);
    free(jfr);
}

static enum confidence detect(struct span head)
{
    return span_equal(span_head(head, JFR_MAGIC.length), JFR_MAGIC) ? CONFIDENCE_HIGH
                                                                    : CONFIDENCE_NONE;
}

const struct format jfr_format = {
    .name = "jfr",
    .reading = READS_FILE,
    .detect = detect,
    .open = open_reader,
    .step = step,
    .close = close_reader,
};
