/* What is known of a recording. Readers state it, queries use it, and exports carry it. */
#ifndef NCFLAME_MODEL_RECORDING_H
#define NCFLAME_MODEL_RECORDING_H

#include "base/arena.h"
#include "model/profiler.h"

/* The most of a stack, in bytes, that the kernel copies with a sample. */
#define LARGEST_STACK_COPY 65528U

/* In each of these enums, the later value prevails when recordings are merged. */

enum recording_scope {
    SCOPE_UNKNOWN,
    SCOPE_COMMAND, /* from its start, with all that it started */
    SCOPE_PROCESS, /* one that was already running, or several */
    SCOPE_SYSTEM,
    SCOPES,
};

/* Where the callers of a sample come from. */
enum callers {
    CALLERS_GIVEN,        /* by a profiler that does not say whether it cut a stack */
    CALLERS_MARKED,       /* by one that does, so a cut stack starts with TRUNCATED_NAME */
    CALLERS_NOT_RECORDED, /* though the profiler can */
    CALLERS_LEFT_OUT,     /* of this text of the recording */
    CALLERS_UNCHECKED,    /* from native stacks, which may be cut or end in junk without a mark */
    CALLERS_UNWOUND,      /* from native stacks, by ncflame, which marks the cuts */
    CALLERS_KINDS,
};

/* Who turned the addresses into names. */
enum names {
    NAMES_GIVEN,
    NAMES_EXPORTED,   /* ncflame, when it wrote this export */
    NAMES_FROM_FILES, /* ncflame, now, from the programs' files */
    NAMES_CONVERTED,  /* the tool that made this text of the recording */
    NAMES_KINDS,
};

/* Why the flight recorder wrote a snapshot. */
enum trigger_kind {
    TRIGGER_NONE,
    TRIGGER_END, /* of the recording */
    TRIGGER_SIGNAL,
    TRIGGER_WAIT,
    TRIGGER_KINDS,
};

struct trigger {
    enum trigger_kind kind;
    int64_t time; /* on the samples' clock; for a wait, when it reached the limit */
    uint64_t tid; /* of the thread that waited */
};

/* One moment on two clocks, in nanoseconds. */
struct clock_reading {
    int64_t wall;    /* since 1970 */
    int64_t samples; /* 0 if only the start of the recording is known, which `wall` then is */
};

/* A fact that is not known is zero or NULL. A new one needs a row in recording.c. */
struct recording {
    enum profiler_id profiler;
    const char *version; /* of the profiler */
    const char *command; /* that recorded it; only to be shown */
    const char *program; /* the recorded command, with its arguments */
    const char *filters; /* that were applied when it was exported */
    enum recording_scope scope;
    int64_t modified; /* when it was written, in nanoseconds since 1970 */
    int64_t duration; /* in nanoseconds, where a format states it */
    struct clock_reading clock;
    struct trigger trigger;

    /* As the kernel counted them. */
    int64_t wall_ns; /* of a command, from its start to its end */
    int64_t cpu_ns;
    uint64_t peak_memory; /* in bytes, of the largest process */

    struct {
        bool is_known;   /* the command ended by itself */
        uint64_t status; /* as a shell reports it */
    } ending;

    struct {
        uint64_t frequency; /* samples for a second of CPU time */
        uint64_t period;    /* or else events for a sample */
        bool has_chosen_buffer;
        bool is_user_only; /* the kernel was out of reach */
    } sampling;

    struct {
        uint64_t records;     /* the kernel does not tell samples from the others */
        uint64_t kept;        /* all the records that it did write */
        uint64_t throttles;   /* how often it paused sampling */
        uint64_t wait_stacks; /* that were shed, without harm to the times of the waits */
    } losses;

    struct {
        enum callers callers;
        enum names names;
        uint64_t copy_size;          /* in bytes, if samples have a copy of the stack */
        uint64_t outgrown;           /* the samples whose stack was larger than that */
        uint64_t lost;               /* those whose unwinding lost its way */
        const char *python_obstacle; /* why Python functions may lack their names */
        bool estimated;              /* the format holds no stacks, so they were inferred */
    } stacks;

    struct {
        uint64_t period;   /* the mean bytes between sampled allocations; 1 if all were taken */
        uint64_t resident; /* the most bytes that its processes had in memory together */
        uint64_t lapses;   /* the processes that stopped reporting */
        int64_t peak_time; /* stated by an export, which may lack some of the blocks */
    } heap;

    struct {
        uint64_t lines;
        uint64_t skipped;
        uint64_t first_skipped;
    } text;
};

/* "command", "process" or "system"; NULL if it is not known. */
const char *scope_name(enum recording_scope scope);

/* "end", "signal" or "wait"; NULL for none. */
const char *trigger_name(enum trigger_kind kind);

/* Now, for samples on CLOCK_MONOTONIC. */
struct clock_reading clock_reading_now(void);

static inline const struct profiler *recording_profiler(const struct recording *recording)
{
    return profiler_at(recording->profiler);
}

/* Whether the stacks are those of machine code, as the kernel or an unwinder found them. */
static inline bool recording_is_native(const struct recording *recording)
{
    return recording->stacks.callers >= CALLERS_NOT_RECORDED;
}

/* Whether its samplers name Python's functions, so that any sample without them is a gap. */
static inline bool recording_reads_python(const struct recording *recording)
{
    return recording->profiler == PROFILER_EVENTS || recording->profiler == PROFILER_STOPS;
}

static inline bool recording_has_failed(const struct recording *recording)
{
    return recording->ending.status != 0;
}

/* "ended with status 139 (Segmentation fault)". */
void recording_append_ending(struct buffer *out, const struct recording *recording);

/*
 * Adds a part of a recording, or another run. Texts that `sum` lacks are copied into `texts`, or
 * shared if that is NULL.
 */
void recording_merge(struct recording *sum, const struct recording *part, struct arena *texts);

/* A fact in words, as exports have it. */
struct stated_fact {
    const char *key;
    struct buffer value;
    bool is_text;   /* and no number or keyword */
    bool is_of_run; /* it holds for any copy of the samples, however it is named and stored */
    size_t next;
};

/* Moves to the next fact that is known. All zeros is before the first. At the end it is freed. */
bool recording_next_fact(const struct recording *recording, struct stated_fact *stated);

/* The reverse. A key or value that is not known is ignored, as a later version may add some. */
void recording_set_fact(struct recording *recording, struct span key, struct span value,
                        struct arena *texts);

#endif
