/*
 * Everything that was loaded: one or more inputs, sharing their frames and stacks. Only a builder
 * changes a profile.
 */
#ifndef NCFLAME_MODEL_PROFILE_H
#define NCFLAME_MODEL_PROFILE_H

#include "base/error.h"
#include "base/number.h"
#include "model/frames.h"
#include "model/locations.h"
#include "model/module.h"
#include "model/quantity.h"
#include "model/recording.h"
#include "model/stacks.h"
#include "model/warnings.h"

#define NO_TIME INT64_MIN
#define NO_CPU UINT16_MAX
#define NO_PID INT64_MIN

/* The limit of each side's total weight. */
#define MAX_WEIGHT (UINT64_C(1) << 63)

#define MAX_EVENTS 4096 /* of one input */
#define MAX_SERIES UINT16_MAX

/* A later time, or a negative one, is none: perf stamps what it makes up for --off-cpu so. */
#define LATEST_TIME (INT64_MAX / 2)

/* A plain profile is all SIDE_MAIN. In a comparison that is "after", and SIDE_BASE "before". */
enum side {
    SIDE_MAIN,
    SIDE_BASE,
    SIDES,
};

struct sample {
    int64_t time;    /* nanoseconds on the input's own clock, or NO_TIME */
    uint64_t weight; /* in the unit of the series, times 10^profile.decimals */
    uint32_t count;  /* of the profiler's samples that this stands for; 0 if not known */
    uint32_t stack;
    uint32_t thread; /* or NO_ID */
    uint16_t cpu;    /* or NO_CPU */
    uint16_t series;
};

/*
 * What a thread did during a sample that is an interval: from its time on, for as long as its
 * weight. The event "off-cpu" holds the waits, and "wall" holds those and the running.
 */
enum run_state {
    STATE_NONE, /* the samples are instants */
    STATE_RUNNING,
    STATE_BLOCKED,
    STATE_PREEMPTED,
    STATE_WAITING, /* for one of those two reasons */
    RUN_STATES,
};

#define EVENT_WALL "wall"
#define EVENT_OFF_CPU "off-cpu"

static inline bool state_is_waiting(enum run_state state)
{
    return state >= STATE_BLOCKED && state <= STATE_WAITING;
}

/* The thread that ended a wait, its stack as it did so, and when. */
struct waker {
    uint32_t thread; /* NO_ID for an interrupt, or a thread that was not recorded */
    uint32_t stack;
    int64_t run_queue; /* nanoseconds from the waking to the end of the wait; or NO_TIME */
};

#define NO_WAKER ((struct waker){NO_ID, ROOT_STACK, NO_TIME})

static inline bool waker_is_known(struct waker waker)
{
    return waker.thread != NO_ID || waker.run_queue != NO_TIME;
}

/* A sampled allocation is a sample at its start, which weighs the bytes that it stands for. */
struct block {
    int64_t end;       /* or STILL_LIVE */
    uint32_t objects;  /* that it stands for */
    bool is_abandoned; /* its process ended without freeing it */
};

#define STILL_LIVE INT64_MAX

/*
 * The ways to weigh blocks. An input has a series for each, in this order, and the blocks are the
 * samples of that of BLOCKS_ALLOCATED. Which of them count depends on the time range.
 */
enum block_event {
    BLOCKS_NONE,
    BLOCKS_AT_PEAK,
    BLOCKS_IN_USE,
    BLOCKS_ALLOCATED,
    BLOCKS_COUNTED,
    BLOCK_EVENTS,
    BLOCKS_OVERLAPPING = BLOCK_EVENTS, /* no event, but all that any of them may count */
};

struct event_type block_event_type(enum block_event event);

/* "running", "blocked" and so on; "" for STATE_NONE. */
const char *run_state_name(enum run_state state);

/* The samples of one event in one input, on one side, and in one state. */
struct series {
    const char *event; /* empty if the format names none */
    const char *unit;  /* see base/number.h */
    uint32_t input;
    enum side side;
    enum quantity quantity;
    enum run_state state;
    enum block_event block_event;
    bool preferred; /* the format's choice of default; otherwise the first series is */
    bool timed;     /* some sample has a time */
    uint64_t weight;
    uint64_t samples;
};

static inline struct event_type series_type(const struct series *series)
{
    return event_type_of(series->event, series->unit, series->quantity);
}

struct thread {
    struct span comm;
    int64_t pid; /* or NO_PID */
    int64_t tid; /* or NO_PID */
};

/* What tells a process from others of its name: the script that it runs, or its name as a node. */
struct process_title {
    int64_t pid;
    const char *comm; /* of its main thread at the time */
    const char *text;
};

/* The name for weight that has no frame, where a name is needed. */
#define NO_STACK_NAME "[no stack]"

/* One file or stream. Strings last as long as the profile. */
struct input {
    const char *name;
    const char *path; /* as it was given; "-" for standard input */
    const char *format;
    const char *symfs; /* under which its modules were sought, as given; or NULL */
    enum side side;
    uint32_t pair;      /* its turn in a benchmark, counted from 1; or 0 */
    bool added_later;   /* while browsing; it is used only by a query that names it */
    bool is_folded;     /* so `fold` loses nothing of it */
    int64_t first_time; /* or NO_TIME */
    int64_t last_time;
    struct recording recording;
};

struct profile {
    struct frames frames;
    struct stacks stacks;       /* labelled with frames */
    struct locations locations; /* of those, if the builder keeps lines */
    ARRAY(struct input) inputs;
    ARRAY(struct series) series;
    ARRAY(struct module) modules;
    ARRAY(struct thread) threads;
    struct strings thread_names; /* "comm pid/tid", numbered like `threads` */
    ARRAY(struct process_title) titles;
    struct arena title_texts;

    ARRAY(struct sample) samples; /* in input order, merged as far as the builder allows */
    ARRAY(uint32_t) waker_ids;    /* of those, as far as any has one; or NO_ID */
    ARRAY(struct waker) wakers;   /* in the order of their samples */
    ARRAY(struct block) blocks;   /* of the samples, as far as any is one */

    unsigned decimals; /* grows when fractions arrive, as far as the totals allow */
    uint64_t total[SIDES];
    uint64_t revision; /* changes whenever the samples do */
    uint64_t rewrites; /* of existing samples, which an older analysis then misreads */

    uint64_t renumberings; /* of frames, stacks, locations and threads */
    struct warnings warnings;
    struct arena texts;
};

/* Appends `before` and a pid or tid, which is "?" if it is not known. */
void thread_append_id(struct buffer *name, char before, int64_t id);

/* A pid or tid in decimal or, after "0x", in hexadecimal; otherwise NO_PID. */
int64_t thread_parse_id(struct span text);

/* That of a thread's process; empty if it has none. */
struct span thread_title(const struct profile *profile, uint32_t thread);

/* Appends a thread's name, and then that title: "python3 talker.py". */
void thread_label(struct buffer *out, const struct profile *profile, uint32_t thread);

/* Whether a frame with any of these flags is called directly from a stack. */
bool profile_stack_calls(const struct profile *profile, uint32_t stack, unsigned flags);

/* Whether it names any code outside the kernel. */
bool profile_stack_has_user_code(const struct profile *profile, uint32_t stack);

/* The time that an input covers, in nanoseconds; 0 if not known. */
int64_t input_duration(const struct input *input);

/* A time of an input's samples in nanoseconds since 1970; NO_TIME if that is not known. */
int64_t input_wall_time(const struct input *input, int64_t time);

/* The same for its first sample, or else for the start that it states. */
int64_t input_start_time(const struct input *input);

/* Where a sample with a time ends. That is its time, unless it is an interval. */
static inline int64_t sample_end(const struct profile *profile, const struct sample *sample)
{
    if (profile->series.items[sample->series].state == STATE_NONE)
        return sample->time;
    uint64_t length =
        profile->decimals ? sample->weight / power_of_ten(profile->decimals) : sample->weight;
    return sample->time + (int64_t)MIN(length, (uint64_t)(LATEST_TIME - sample->time));
}

/* NULL if it is none. */
static inline const struct block *sample_block(const struct profile *profile,
                                               const struct sample *sample)
{
    return profile->series.items[sample->series].block_event
               ? &profile->blocks.items[sample - profile->samples.items]
               : NULL;
}

/* What is known of the end of a wait, or NULL. */
static inline const struct waker *sample_waking(const struct profile *profile,
                                                const struct sample *wait)
{
    size_t index = (size_t)(wait - profile->samples.items);
    uint32_t id = index < profile->waker_ids.count ? profile->waker_ids.items[index] : NO_ID;
    return id == NO_ID ? NULL : &profile->wakers.items[id];
}

/* Who ended a wait, or NULL. */
static inline const struct waker *sample_waker(const struct profile *profile,
                                               const struct sample *wait)
{
    const struct waker *waker = sample_waking(profile, wait);
    return waker && waker->thread != NO_ID ? waker : NULL;
}

/* How much of a wait's time from `from` to `to` came after its waking; NO_TIME if unknown. */
static inline int64_t sample_run_queue_within(const struct profile *profile,
                                              const struct sample *wait, int64_t from, int64_t to)
{
    const struct waker *waker = sample_waking(profile, wait);
    if (!waker || waker->run_queue == NO_TIME)
        return NO_TIME;
    int64_t end = sample_end(profile, wait);
    int64_t woken = end - waker->run_queue;
    return MAX(MIN(to, end) - MAX(from, woken), 0);
}

static inline int64_t sample_run_queue(const struct profile *profile, const struct sample *wait)
{
    return sample_run_queue_within(profile, wait, wait->time, LATEST_TIME);
}

#endif
