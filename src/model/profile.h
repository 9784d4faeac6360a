/* Everything that was loaded: one or more inputs, sharing their frames and stacks. */
#ifndef NCFLAME_MODEL_PROFILE_H
#define NCFLAME_MODEL_PROFILE_H

#include "base/error.h"
#include "model/frames.h"
#include "model/stacks.h"

#define NO_TIME INT64_MIN
#define NO_CPU UINT16_MAX
#define NO_PID INT64_MIN

/* The limit of each side's total weight. */
#define MAX_WEIGHT (UINT64_C(1) << 63)

#define MAX_SERIES 4096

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

/* The samples of one event in one input, on one side. */
struct series {
    const char *event; /* empty if the format names none */
    const char *unit;  /* see base/number.h */
    uint32_t input;
    enum side side;
    bool preferred; /* the format's choice of default; otherwise the first series is */
    uint64_t weight;
    uint64_t samples;
};

struct thread {
    struct span comm;
    int64_t pid; /* or NO_PID */
    int64_t tid; /* or NO_PID */
};

/* One file or stream, and what reading it revealed. Strings last as long as the profile. */
struct input {
    const char *name;
    const char *path; /* as it was given; "-" for standard input */
    const char *format;
    enum side side;
    const char *command; /* that recorded it, or NULL */
    const char *version; /* of the profiler, or NULL */
    int64_t first_time;  /* or NO_TIME */
    int64_t last_time;
    int64_t duration; /* in nanoseconds, where a format states it; otherwise 0 */
    uint64_t lost_samples;
    uint64_t lines;
    uint64_t skipped_lines;
    uint64_t first_skipped_line;
    bool has_call_graphs; /* in perf's format: some sample has frame lines */
    bool added_later;     /* while browsing; it is used only by a query that names it */
    bool estimated;       /* the format holds no stacks, so they were inferred */
};

/* A sample that arrived while the profile was frozen. */
struct held_sample {
    struct sample sample;
    uint32_t billionths;
};

enum warning_kind {
    WARNING_OTHER,
    WARNING_INCOMPLETE, /* samples are missing from the end of an input */
    WARNING_SKIPPED,    /* an input's `skipped_lines` */
};

struct warning {
    const char *text;
    enum warning_kind kind;
};

/* Finds the sample that a new one merges into. Most stacks have one, which needs no hashing. */
struct merge_index {
    ARRAY(uint32_t) first_of_stack; /* or NO_ID */
    struct hash_index others;
};

struct profile {
    struct frames frames;
    struct stacks stacks; /* labelled with frames */
    ARRAY(struct input) inputs;
    ARRAY(struct series) series;
    ARRAY(struct thread) threads;
    struct strings thread_names; /* "comm pid/tid", numbered like `threads` */

    /*
     * In input order. Samples that differ only in time are merged into one without a time,
     * unless `keep_times` is set; with `keep_order` none are merged.
     */
    ARRAY(struct sample) samples;
    struct merge_index merged;
    bool keep_times;
    bool keep_order;
    bool forget_cpus;     /* so that more samples merge */
    int64_t arrival_time; /* if it is not 0, the time of samples that come without one */

    bool frozen; /* new samples are held back */
    ARRAY(struct held_sample) held;

    unsigned decimals; /* grows when fractions arrive, as far as the totals allow */
    uint64_t total[SIDES];
    uint64_t revision;    /* changes whenever the samples do */
    uint64_t retractions; /* after one, an older analysis must not look at the samples */

    ARRAY(struct warning) warnings;
    struct arena texts;
};

void profile_init(struct profile *profile);
void profile_free(struct profile *profile);

/* A copy of `text` that lasts as long as the profile. */
const char *profile_keep(struct profile *profile, struct span text);

uint32_t profile_add_input(struct profile *profile, const char *name, enum side side);

/* Finds or adds a series. Fails when there are too many. */
bool profile_series(struct profile *profile, uint32_t input, enum side side, struct span event,
                    struct span unit, uint16_t *series, struct error *error);

uint32_t profile_thread(struct profile *profile, struct span comm, int64_t pid, int64_t tid);

/*
 * Adds a sample whose weight is in whole units, plus a fraction in billionths.
 * Fails when the total would pass MAX_WEIGHT.
 */
bool profile_add(struct profile *profile, struct sample sample, uint32_t billionths,
                 struct error *error);

static inline bool profile_has_samples(const struct profile *profile)
{
    return profile->samples.count > 0 || profile->held.count > 0;
}

/* From now on, new samples are not merged into those that are there. This frees some memory. */
void profile_seal_samples(struct profile *profile);

/* Ends a freeze, and adds what was held back. */
bool profile_thaw(struct profile *profile, struct error *error);

/* Forgets the series and samples of the newest input, so that it can be read another way. */
void profile_retract_input(struct profile *profile);

/* Notes something the user should know. Repeats are dropped. */
void profile_warn(struct profile *profile, enum warning_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Whether the first input came from perf, so that advice on perf applies. */
bool profile_is_perf(const struct profile *profile);

/* Appends `before` and a pid or tid, which is "?" if it is not known. */
void thread_append_id(struct buffer *name, char before, int64_t id);

/* The time that an input covers, in nanoseconds; 0 if not known. */
int64_t input_duration(const struct input *input);

#endif
