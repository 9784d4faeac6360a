/*
 * Turns the context switches of a perf recording into intervals, in which each thread runs or
 * waits. A wait has the stack that the thread left the CPU with. Running is cut at each CPU sample,
 * and has the stack of that sample, or after the last one its stack still.
 *
 * Everything must come in the order of time.
 */
#ifndef NCFLAME_FORMATS_WAITS_H
#define NCFLAME_FORMATS_WAITS_H

#include "base/id_map.h"
#include "formats/context.h"
#include "model/remap.h"

/* The name that `record --off-cpu` gives to its event of switches. */
#define OWN_SWITCH_EVENT "switch-out"

/* And to that of the stacks that it takes from threads that are blocked already. */
#define OWN_BLOCKED_EVENT "blocked-stack"

/* What the samples of an event tell of waiting. */
enum wait_role {
    WAIT_ROLE_NONE,
    WAIT_ROLE_CPU_SAMPLE,
    WAIT_ROLE_SWITCH,
    WAIT_ROLE_WAKING,
    WAIT_ROLE_BLOCKED,
    WAIT_ROLE_STOP, /* of one sample: the open wait is the sampler's doing */
};

/* The thread, time and CPU of a record. */
struct thread_event {
    int64_t tid;
    uint32_t thread; /* in the profile */
    uint32_t root;   /* the stack of its process alone */
    int64_t time;
    uint16_t cpu;
};

struct traced_thread {
    struct thread_event latest; /* of the thread */
    enum run_state state;       /* STATE_NONE until it is seen */
    bool predates_recording;
    bool is_stopped; /* by the sampler, which counts as running */
    bool ended;
    bool is_stale;          /* it had ended by the last sweep */
    int64_t last_cpu_time;  /* of its last CPU sample */
    struct sample interval; /* that is open, so without its length */
    uint32_t cpu_stack;     /* of its last CPU sample; or NO_ID */
    uint32_t exit_stack;    /* with which it is about to leave the CPU; or NO_ID */
    struct waker waker;
    int64_t woken; /* when, in the open interval; or 0 */
};

/* All zeros, with the context set, is a recording in which nothing has been seen. */
struct waits {
    struct reader_context *context;
    bool has_switches;
    bool has_stacks; /* of switches; only with both are there intervals */
    bool is_own;     /* made by `record --off-cpu` */
    bool hides_preemption;
    uint16_t series[RUN_STATES];
    bool has_state[RUN_STATES];
    struct id_map by_tid;
    ARRAY(struct traced_thread) threads;
    size_t exits;       /* since the last sweep */
    int64_t first_time; /* or 0 */
    int64_t last_time;
    int64_t started; /* and stopped, where the recording says so; otherwise 0 */
    int64_t stopped;
    uint64_t switches;
    uint64_t wakings;
    uint64_t broken; /* records that contradict the one before */
    uint64_t running;
};

enum wait_role waits_role_of(struct span event);

/* Tells of an event that is in the recording. Returns whether its samples are only for waits. */
bool waits_note_event(struct waits *waits, struct span event);

/* The kernel's release, which tells whether it marks preemption. */
void waits_note_release(struct waits *waits, struct span release);

/* All that return false have set the context's error. */

/* A sample of `stack`. `woken` is the thread that one of sched_waking names. */
bool waits_sample(struct waits *waits, struct thread_event event, enum wait_role role,
                  uint32_t stack, int64_t woken);

bool waits_switch(struct waits *waits, struct thread_event event, bool out, bool preempted);

/* A thread has been named: at time 0 if it was there before the recording. */
void waits_name(struct waits *waits, struct thread_event event);

bool waits_exit(struct waits *waits, struct thread_event event);

/* Ends what is open, at the end of the recording or else its last record, and warns of what was
 * lost. */
bool waits_finish(struct waits *waits);

/* A wait that goes on. Its sample has no series yet. */
struct open_wait {
    struct sample sample;
    enum run_state state;
    int64_t run_queue; /* or NO_TIME */
};

/* Moves to the next one, with its length up to `now`. `next` starts at 0. */
bool waits_next_open(const struct waits *waits, int64_t now, size_t *next, struct open_wait *wait);

void waits_remap(struct waits *waits, struct remap *remap);
void waits_free(struct waits *waits);

#endif
