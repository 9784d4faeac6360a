#include "formats/jfr/events.h"

#include "base/number.h"

#define SAMPLED "sampledThread"
#define OWN "eventThread"

const struct jfr_source_info jfr_sources[JFR_SOURCES] = {
    [JFR_CPU] = {"jdk.ExecutionSample", "cpu", UNIT_SAMPLES, QUANTITY_CPU_TIME, NULL, SAMPLED},
    [JFR_CPU_TIME] = {"jdk.CPUTimeSample", "cpu-time", UNIT_SAMPLES, QUANTITY_CPU_TIME, NULL, OWN},
    [JFR_WALL] = {NULL, "wall", UNIT_SAMPLES, QUANTITY_WALL, NULL, SAMPLED},
    [JFR_BATCHED_WALL] = {"profiler.WallClockSample", "wall", UNIT_SAMPLES, QUANTITY_WALL,
                          "samples", SAMPLED},
    [JFR_ALLOCATION] = {"jdk.ObjectAllocationSample", "alloc", UNIT_BYTES, QUANTITY_BYTES, "weight",
                        OWN},
    [JFR_IN_TLAB] = {"jdk.ObjectAllocationInNewTLAB", "alloc", UNIT_BYTES, QUANTITY_BYTES,
                     "tlabSize", OWN},
    [JFR_OUTSIDE_TLAB] = {"jdk.ObjectAllocationOutsideTLAB", "alloc", UNIT_BYTES, QUANTITY_BYTES,
                          "allocationSize", OWN},
    [JFR_MONITOR] = {"jdk.JavaMonitorEnter", "lock", UNIT_NANOSECONDS, QUANTITY_WAITING, "duration",
                     OWN},
    [JFR_LOCK_PARK] = {NULL, "lock", UNIT_NANOSECONDS, QUANTITY_WAITING, "duration", OWN},
    [JFR_PARK] = {"jdk.ThreadPark", "park", UNIT_NANOSECONDS, QUANTITY_WAITING, "duration", OWN},
    [JFR_NATIVE_LOCK] = {"profiler.NativeLock", "native-lock", UNIT_NANOSECONDS, QUANTITY_WAITING,
                         "duration", OWN},
    [JFR_MALLOC] = {"profiler.Malloc", "malloc", UNIT_BYTES, QUANTITY_BYTES, "size", OWN},
    [JFR_LIVE] = {"profiler.LiveObject", "live", UNIT_BYTES, QUANTITY_BYTES, "allocationSize", OWN},
};

enum jfr_source jfr_source_of(struct span type)
{
    enum jfr_source source = JFR_CPU;
    while (source < JFR_SOURCES &&
           !(jfr_sources[source].type && span_is(type, jfr_sources[source].type)))
        source++;
    return source;
}

uint32_t jfr_sample_count(enum jfr_source source, uint64_t weight)
{
    return source == JFR_BATCHED_WALL ? (uint32_t)MIN(weight, UINT32_MAX) : 1;
}

struct series *jfr_find_series(const struct reader_context *context, const char *event)
{
    for (size_t i = context->builder->profile.series.count; i-- > 0;) {
        struct series *series = &context->builder->profile.series.items[i];
        if (series->input != context->input)
            break;
        if (strcmp(series->event, event) == 0)
            return series;
    }
    return NULL;
}

/* CPU or wall clock */

enum jfr_state jfr_state_of(struct span name)
{
    if (span_is(name, "STATE_RUNNABLE"))
        return JFR_STATE_RUNNABLE;
    if (span_is(name, "STATE_DEFAULT"))
        return JFR_STATE_DEFAULT;
    return span_is(name, "STATE_SLEEPING") ? JFR_STATE_SLEEPING : JFR_STATE_OTHER;
}

/*
 * async-profiler calls its CPU samples DEFAULT, and those of the wall clock RUNNABLE or SLEEPING.
 * The JVM and old versions of async-profiler call CPU samples RUNNABLE.
 */
void jfr_clock_note(struct jfr_clock *clock, struct reader_context *context, enum jfr_state state)
{
    if (clock->by_wall || (state != JFR_STATE_DEFAULT && state != JFR_STATE_SLEEPING))
        return;
    clock->by_wall = true;
    struct series *earlier = jfr_find_series(context, jfr_sources[JFR_CPU].event);
    if (earlier && !clock->has_jvm_samples) {
        earlier->event = jfr_sources[JFR_WALL].event;
        earlier->quantity = jfr_sources[JFR_WALL].quantity;
        earlier->preferred = false;
    }
}

enum jfr_source jfr_clock_source(const struct jfr_clock *clock, enum jfr_state state)
{
    bool wall = state == JFR_STATE_SLEEPING || (state == JFR_STATE_RUNNABLE && clock->by_wall);
    return wall ? JFR_WALL : JFR_CPU;
}

/* Other events */

struct jfr_tally *jfr_census_add(struct jfr_census *census, struct span type)
{
    enum {
        LONGEST_NAME = 60
    };
    uint32_t id = strings_intern(&census->types, span_head(type, LONGEST_NAME));
    if (id == census->tallies.count)
        ARRAY_PUSH(census->tallies, (struct jfr_tally){.type = strings_text(&census->types, id)});
    census->tallies.items[id].count++;
    return &census->tallies.items[id];
}

static int by_interest(const void *left, const void *right)
{
    const struct jfr_tally *a = left;
    const struct jfr_tally *b = right;
    if (a->has_stacks != b->has_stacks)
        return COMPARE(b->has_stacks, a->has_stacks);
    return a->count != b->count ? COMPARE(b->count, a->count) : span_compare(a->type, b->type);
}

bool jfr_census_fail(struct jfr_census *census, struct error *error)
{
    enum {
        MOST_NAMED = 8
    };
    ARRAY_SORT(census->tallies, by_interest);
    struct buffer names = {0};
    for (size_t i = 0; i < MIN(census->tallies.count, MOST_NAMED); i++) {
        buffer_separate(&names, ", ");
        buffer_append(&names, census->tallies.items[i].type);
    }
    if (census->tallies.count > MOST_NAMED)
        buffer_printf(&names, " and %zu more", census->tallies.count - MOST_NAMED);
    error_set(error,
              "no JFR event is a CPU, wall-clock, allocation or lock sample; it holds %s; record "
              "with settings=profile, or for longer",
              buffer_string(&names));
    buffer_free(&names);
    return false;
}

void jfr_census_free(struct jfr_census *census)
{
    strings_free(&census->types);
    ARRAY_FREE(census->tallies);
}
