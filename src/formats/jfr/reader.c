/* Java Flight Recorder's binary recordings: which events become samples, and with what weight. */
#include <math.h>

#include "base/number.h"
#include "formats/format.h"
#include "formats/jfr/chunk.h"
#include "formats/jfr/stacks.h"

/* Times beyond this are damage, and differences of those below it cannot overflow. */
#define LATEST_TIME (INT64_MAX / 2)

struct source_event {
    const char *type;
    const char *event;
    const char *unit;
    const char *weight; /* the field that holds it; NULL for 1 */
    const char *thread;
    bool by_buffer; /* the older account of allocation, which the newer would count again */
};

#define ALLOCATION_SAMPLE "jdk.ObjectAllocationSample"

/* In the order in which the events are listed, and preferred. */
static const struct source_event sources[] = {
    {"jdk.ExecutionSample", "cpu", UNIT_SAMPLES, NULL, "sampledThread", false},
    {"jdk.CPUTimeSample", "cpu-time", UNIT_SAMPLES, NULL, "eventThread", false},
    {ALLOCATION_SAMPLE, "alloc", UNIT_BYTES, "weight", "eventThread", false},
    {"jdk.ObjectAllocationInNewTLAB", "alloc", UNIT_BYTES, "tlabSize", "eventThread", true},
    {"jdk.ObjectAllocationOutsideTLAB", "alloc", UNIT_BYTES, "allocationSize", "eventThread", true},
    {"jdk.JavaMonitorEnter", "lock", UNIT_NANOSECONDS, "duration", "eventThread", false},
};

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

    /* Of the current chunk. */
    struct jfr_chunk chunk;
    struct jfr_stacks stacks;
    bool present[COUNT_OF(sources)];
    bool samples_allocation;
    uint16_t series[COUNT_OF(sources)];
    struct wire events; /* that the stage has yet to visit */
    ARRAY(struct sample) samples;
    size_t added;
};

static struct span type_name(const struct jfr *jfr, struct jfr_value event)
{
    return jfr->chunk.values.types.list.items[event.type].name;
}

/* An index into `sources`, or their count. */
static size_t source_of(const struct jfr *jfr, struct jfr_value event)
{
    size_t i = 0;
    while (i < COUNT_OF(sources) && !span_is(type_name(jfr, event), sources[i].type))
        i++;
    return i;
}

/* The recording as a whole */

static void read_jvm_information(struct jfr *jfr, struct jfr_value event)
{
    struct jfr_values *values = &jfr->chunk.values;
    struct input *input = reader_input(jfr->context);
    uint64_t pid = jfr_get_integer(values, event, "pid");
    jfr->pid = pid > 0 && pid <= INT64_MAX ? (int64_t)pid : NO_PID;
    if (input->version)
        return;
    struct buffer text = {0};
    jfr_get_text(values, event, "jvmVersion", &text);
    struct span version = buffer_span(&text); /* "NAME (VERSION) for PLATFORM, built on ..." */
    input->version = reader_keep(jfr->context, span_head(version, span_find(version, " for ")));
    buffer_set(&text, SPAN("java "));
    jfr_get_text(values, event, "javaArguments", &text);
    input->command = reader_keep(jfr->context, span_trim(buffer_span(&text)));
    buffer_free(&text);
}

/* Notes what must be known before any sample is made. */
static void scan_event(struct jfr *jfr, struct jfr_value event)
{
    struct span type = type_name(jfr, event);
    size_t source = source_of(jfr, event);
    if (source < COUNT_OF(sources))
        jfr->present[source] = true;
    if (span_is(type, ALLOCATION_SAMPLE))
        jfr->samples_allocation = true;
    else if (span_is(type, "jdk.JVMInformation"))
        read_jvm_information(jfr, event);
    else if (span_is(type, "jdk.DataLoss"))
        reader_warn(jfr->context,
                    "the JVM dropped events; raise memorysize in -XX:FlightRecorderOptions");
}

static bool add_series(struct jfr *jfr)
{
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (!jfr->present[i])
            continue;
        if (!reader_series(jfr->context, span_of(sources[i].event), span_of(sources[i].unit),
                           &jfr->series[i]))
            return false;
        reader_series_at(jfr->context, jfr->series[i])->preferred = i == 0;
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
                          const struct source_event *source)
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
    size_t index = source_of(jfr, event);
    if (index == COUNT_OF(sources) || (sources[index].by_buffer && jfr->samples_allocation))
        return;
    const struct source_event *source = &sources[index];
    uint32_t stack = jfr_stack(&jfr->stacks, jfr_get(values, event, "stackTrace"));
    if (jfr->chunk.cut && jfr->stacks.incomplete)
        return;
    struct sample sample =
        plain_sample(jfr->series[index], stack, weight_of(jfr, event, source), 1);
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
    jfr->samples_allocation = false;
    jfr->samples.count = jfr->added = 0;
    jfr->stacks = (struct jfr_stacks){.context = jfr->context, .values = &jfr->chunk.values};
    return true;
}

static bool load_chunk(struct jfr *jfr)
{
    if (jfr_chunk_load(&jfr->chunk, jfr->context->file))
        return false;
    jfr_chunk_index(&jfr->chunk);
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
    /* The samples of a chunk that was cut short do not cover the time that it states. */
    if (context->cut)
        input->duration = 0;
    else if (jfr->chunk.duration <= (uint64_t)(LATEST_TIME - input->duration))
        input->duration += (int64_t)jfr->chunk.duration;
    jfr->offset += jfr->chunk.size;
    jfr_stacks_free(&jfr->stacks);
    jfr_chunk_free(&jfr->chunk);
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
        return STEP_DONE;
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
    reader_input(context)->marks_cuts = true;
    return jfr;
}

static void close_reader(void *reader)
{
    struct jfr *jfr = reader;
    jfr_stacks_free(&jfr->stacks);
    jfr_chunk_free(&jfr->chunk);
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
