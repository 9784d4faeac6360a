/* Which JFR events are samples, and of what. The binary and the text reader share this. */
#ifndef NCFLAME_FORMATS_JFR_EVENTS_H
#define NCFLAME_FORMATS_JFR_EVENTS_H

#include "formats/context.h"

/* In the order in which the events are listed, and preferred. */
enum jfr_source {
    JFR_CPU,
    JFR_CPU_TIME,
    JFR_WALL,
    JFR_BATCHED_WALL,
    JFR_ALLOCATION,
    JFR_IN_TLAB, /* this and the next are the older account of allocation */
    JFR_OUTSIDE_TLAB,
    JFR_MONITOR,
    JFR_LOCK_PARK, /* async-profiler records only the parks that wait for a lock */
    JFR_PARK,      /* the JVM records those of idle threads too */
    JFR_NATIVE_LOCK,
    JFR_MALLOC,
    JFR_LIVE,
    JFR_SOURCES,
};

struct jfr_source_info {
    const char *type; /* NULL if more than the type tells it */
    const char *event;
    const char *unit;
    enum quantity quantity;
    const char *weight; /* the field that holds it; NULL for 1 */
    const char *thread;
};

extern const struct jfr_source_info jfr_sources[JFR_SOURCES];

static inline struct event_type jfr_event_type(enum jfr_source source)
{
    const struct jfr_source_info *info = &jfr_sources[source];
    return event_type_of(info->event, info->unit, info->quantity);
}

/* JFR_SOURCES for a type that is no sample. */
enum jfr_source jfr_source_of(struct span type);

/* Of the samples that an event of this weight stands for. */
uint32_t jfr_sample_count(enum jfr_source source, uint64_t weight);

/* The input's series of this event, or NULL. */
struct series *jfr_find_series(const struct reader_context *context, const char *event);

/* The states of a jdk.ExecutionSample that only async-profiler gives, and the one that all do. */
enum jfr_state {
    JFR_STATE_OTHER,
    JFR_STATE_RUNNABLE,
    JFR_STATE_DEFAULT,
    JFR_STATE_SLEEPING,
};

enum jfr_state jfr_state_of(struct span name);

/* What the states have revealed so far. All zeros at the start. */
struct jfr_clock {
    bool by_wall;         /* runnable threads were sampled by the wall clock */
    bool has_jvm_samples; /* which are of CPU whatever follows */
};

/* Takes note of a state. Samples that were taken for CPU may turn out to be of the wall clock. */
void jfr_clock_note(struct jfr_clock *clock, struct reader_context *context, enum jfr_state state);

/* JFR_CPU or JFR_WALL, for a state that was noted. */
enum jfr_source jfr_clock_source(const struct jfr_clock *clock, enum jfr_state state);

struct jfr_tally {
    struct span type;
    uint64_t count;
    bool has_stacks;
};

/* The events that are no samples, for the message when there are no others. All zeros is empty. */
struct jfr_census {
    struct strings types;
    ARRAY(struct jfr_tally) tallies;
};

/* Counts an event. The result is valid until the next call. */
struct jfr_tally *jfr_census_add(struct jfr_census *census, struct span type);

/* Names the likeliest events in the error, and returns false. Nothing may be added afterwards. */
bool jfr_census_fail(struct jfr_census *census, struct error *error);

void jfr_census_free(struct jfr_census *census);

#endif
