#include "formats/waits.h"

#include "base/number.h"
#include "model/event_name.h"

/* The most nanoseconds by which a recording may be heard of after its first record. */
#define START_DELAY 5000000000

/* The nanoseconds that recording a switch or a waking costs, without and with a stack copy. */
#define SWITCH_COST 5000.0
#define COPYING_SWITCH_COST 10000.0
#define MUCH_OVERHEAD 0.1

/* A thread's last records follow its exit, so it is kept until so many others have ended too. */
#define ENDED_KEPT 1024U

enum wait_role waits_role_of(struct span event)
{
    struct span base = event_name_parse(event).base;
    if (span_is(base, OWN_SWITCH_EVENT) || span_is(base, "context-switches") ||
        span_is(base, "cs") || span_is(base, "sched:sched_switch"))
        return WAIT_ROLE_SWITCH;
    if (span_is(base, OWN_BLOCKED_EVENT))
        return WAIT_ROLE_BLOCKED;
    if (span_is(base, "sched:sched_waking"))
        return WAIT_ROLE_WAKING;
    return span_ends(base, "-clock") || span_ends(base, "cycles") || span_is(base, "instructions")
               ? WAIT_ROLE_CPU_SAMPLE
               : WAIT_ROLE_NONE;
}

bool waits_note_event(struct waits *waits, struct span event)
{
    enum wait_role role = waits_role_of(event);
    waits->has_stacks |= role == WAIT_ROLE_SWITCH || role == WAIT_ROLE_BLOCKED;
    waits->is_own |= span_starts(event, OWN_SWITCH_EVENT) || role == WAIT_ROLE_BLOCKED;
    return waits->is_own && role != WAIT_ROLE_NONE && role != WAIT_ROLE_CPU_SAMPLE;
}

void waits_note_release(struct waits *waits, struct span release)
{
    uint64_t major = 0;
    uint64_t minor = 0;
    if (span_to_u64(span_take_field(&release, '.'), &major) &&
        span_to_u64(span_head(release, span_count(release, is_digit)), &minor))
        waits->hides_preemption = major < 4 || (major == 4 && minor < 17);
}

/* Intervals */

static bool find_series(struct waits *waits, enum run_state state)
{
    struct reader_context *context = waits->context;
    if (waits->has_state[state])
        return true;
    waits->has_state[state] =
        builder_state_series(context->builder, context->input, reader_input(context)->side, state,
                             &waits->series[state], &context->error);
    if (waits->has_state[state] && state == STATE_RUNNING)
        reader_series_at(context, waits->series[state])->preferred = waits->is_own;
    return waits->has_state[state];
}

static bool add(struct waits *waits, enum run_state state, struct sample sample)
{
    if (!find_series(waits, STATE_RUNNING) || !find_series(waits, state))
        return false;
    sample.series = waits->series[state];
    return reader_add(waits->context, sample);
}

/* Adds the open interval, up to `end`. */
static bool close_interval(struct waits *waits, struct traced_thread *traced, int64_t end)
{
    struct sample interval = traced->interval;
    struct waker waker = traced->waker;
    if (traced->woken && traced->state != STATE_PREEMPTED)
        waker.run_queue = MAX(end - MAX(traced->woken, interval.time), 0);
    traced->waker = NO_WAKER;
    traced->woken = 0;
    if (!waits->has_switches || !waits->has_stacks || traced->state == STATE_NONE ||
        end <= interval.time)
        return true;
    interval.weight = (uint64_t)(end - interval.time);
    waits->running += traced->state == STATE_RUNNING ? interval.weight : 0;
    if (!add(waits, traced->state, interval))
        return false;
    if (waker_is_known(waker) && state_is_waiting(traced->state))
        builder_set_waker(waits->context->builder, waker);
    return true;
}

/* A wait is one observation, and so is a CPU sample; the running between those is none. */
static void open_interval(struct traced_thread *traced, enum run_state state, uint32_t stack,
                          int64_t time)
{
    if (traced->state != STATE_NONE)
        traced->woken = 0;
    traced->state = state;
    traced->interval = (struct sample){.time = time,
                                       .count = state != STATE_RUNNING,
                                       .stack = stack == NO_ID ? traced->latest.root : stack,
                                       .thread = traced->latest.thread,
                                       .cpu = traced->latest.cpu};
}

/* Threads */

/* NULL for the idle task, and for a thread that has ended. */
static struct traced_thread *find_thread(struct waits *waits, struct thread_event event)
{
    if (event.tid <= 0 || event.time < 0 || event.time > LATEST_TIME)
        return NULL;
    uint32_t index = id_map_get(&waits->by_tid, 0, (uint64_t)event.tid);
    if (index == NO_ID) {
        index = (uint32_t)waits->threads.count;
        id_map_set(&waits->by_tid, 0, (uint64_t)event.tid, index);
        ARRAY_PUSH(waits->threads, (struct traced_thread){
                                       .cpu_stack = NO_ID, .exit_stack = NO_ID, .waker = NO_WAKER});
    }
    waits->first_time = waits->first_time ? waits->first_time : event.time;
    waits->last_time = MAX(waits->last_time, event.time);

    struct traced_thread *traced = &waits->threads.items[index];
    if (traced->latest.root != event.root)
        traced->cpu_stack = NO_ID; /* it is of another name */
    event.time = MAX(event.time, traced->latest.time);
    traced->latest = event;
    return traced->ended ? NULL : traced;
}

/* A thread that does anything is running, whatever the records said before. */
static void notice_running(struct waits *waits, struct traced_thread *traced)
{
    if (traced->state == STATE_RUNNING)
        return;
    waits->broken += traced->state != STATE_NONE;
    open_interval(traced, STATE_RUNNING, traced->cpu_stack, traced->latest.time);
}

/* The stack that called the outermost kernel frame with any of these flags; or NO_ID. */
static uint32_t caller_of(const struct profile *profile, uint32_t stack, unsigned flags)
{
    uint32_t found = NO_ID;
    for (; stack != ROOT_STACK; stack = stacks_at(&profile->stacks, stack)->parent) {
        uint32_t frame = stacks_at(&profile->stacks, stack)->label;
        enum frame_kind kind = frames_at(&profile->frames, frame)->kind;
        if (kind != KIND_KERNEL && kind != KIND_UNKNOWN)
            break;
        if (frames_has(&profile->frames, frame, flags))
            found = stacks_at(&profile->stacks, stack)->parent;
    }
    return found;
}

static bool add_cpu_sample(struct waits *waits, struct traced_thread *traced, uint32_t stack)
{
    /* Until now it had the stack of the sample before; one in this very run knows better. */
    bool ok = true;
    if (traced->interval.count && waits->has_switches) {
        ok = close_interval(waits, traced, traced->last_cpu_time);
        open_interval(traced, STATE_RUNNING, stack, traced->last_cpu_time);
    }
    traced->interval.stack = traced->cpu_stack = stack;
    traced->interval.thread = traced->latest.thread;
    traced->interval.count = 1;
    traced->last_cpu_time = traced->latest.time;
    return ok;
}

/* Whoever woke a thread, it is in the run queue from then on. */
static void note_waking_time(struct waits *waits, int64_t woken, int64_t time)
{
    uint32_t index = id_map_get(&waits->by_tid, 0, (uint64_t)woken);
    if (index != NO_ID && !waits->threads.items[index].woken && time > 0 && time <= LATEST_TIME)
        waits->threads.items[index].woken = time;
}

/*
 * Some kernels give a waking to the woken thread's event as well, without user frames. That copy
 * follows the waker's own sample, or is all there is of a waker that is not being recorded.
 */
static void add_waking(struct waits *waits, struct thread_event event, uint32_t stack,
                       int64_t woken)
{
    const struct profile *profile = &waits->context->builder->profile;
    bool is_recorded = id_map_get(&waits->by_tid, 0, (uint64_t)event.tid) != NO_ID ||
                       profile_stack_has_user_code(profile, stack);
    struct traced_thread *waker = is_recorded ? find_thread(waits, event) : NULL;
    if (!waker)
        return;
    notice_running(waits, waker);
    uint32_t index = id_map_get(&waits->by_tid, 0, (uint64_t)woken);
    struct traced_thread *sleeper = index == NO_ID ? NULL : &waits->threads.items[index];
    waits->wakings++;

    /* An interrupt wakes a thread from whichever it happens to land on. */
    if (!sleeper || sleeper == waker || sleeper->waker.thread == event.thread ||
        caller_of(profile, stack, FRAME_INTERRUPT) != NO_ID)
        return;
    uint32_t caller = caller_of(profile, stack, FRAME_SCHEDULER);
    sleeper->waker = (struct waker){event.thread, caller == NO_ID ? stack : caller, NO_TIME};
}

/* It is of the wait that is open, which may have begun before the recording. */
static void add_blocked_stack(const struct waits *waits, struct traced_thread *traced,
                              uint32_t stack)
{
    if (traced->state == STATE_NONE)
        open_interval(traced, STATE_BLOCKED, stack, waits->first_time);
    else if (state_is_waiting(traced->state))
        traced->interval.stack = stack;
}

bool waits_sample(struct waits *waits, struct thread_event event, enum wait_role role,
                  uint32_t stack, int64_t woken)
{
    if (role == WAIT_ROLE_WAKING) {
        note_waking_time(waits, woken, event.time);
        add_waking(waits, event, stack, woken);
        return true;
    }
    struct traced_thread *traced = role == WAIT_ROLE_NONE ? NULL : find_thread(waits, event);
    if (!traced)
        return true;
    if (role == WAIT_ROLE_STOP) {
        traced->is_stopped = state_is_waiting(traced->state);
        if (traced->is_stopped)
            open_interval(traced, STATE_RUNNING, traced->cpu_stack, traced->interval.time);
        return true;
    }
    if (role == WAIT_ROLE_BLOCKED) {
        add_blocked_stack(waits, traced, stack);
        return true;
    }
    notice_running(waits, traced);
    if (role == WAIT_ROLE_CPU_SAMPLE)
        return add_cpu_sample(waits, traced, stack);
    uint32_t caller =
        caller_of(&waits->context->builder->profile, stack, FRAME_SCHEDULER | FRAME_INTERRUPT);
    traced->exit_stack = caller == NO_ID ? stack : caller;
    return true;
}

static bool switch_in(struct waits *waits, struct traced_thread *traced)
{
    int64_t now = traced->latest.time;
    if (traced->state == STATE_NONE && traced->predates_recording)
        open_interval(traced, STATE_WAITING, NO_ID, waits->first_time);

    /* If its leaving was lost, nothing is known of the time since it was last seen running. */
    bool lost = traced->state == STATE_RUNNING && !traced->is_stopped;
    traced->is_stopped = false;
    waits->broken += lost && waits->switches > 0 && traced->interval.time < now;
    bool ok = close_interval(waits, traced, lost ? traced->last_cpu_time : now);
    open_interval(traced, STATE_RUNNING, traced->cpu_stack, now);
    traced->exit_stack = NO_ID;
    return ok;
}

bool waits_switch(struct waits *waits, struct thread_event event, bool out, bool preempted)
{
    waits->has_switches = true;
    struct traced_thread *traced = find_thread(waits, event);
    if (!traced)
        return true;
    if (!out)
        return switch_in(waits, traced);

    notice_running(waits, traced);
    bool ok = close_interval(waits, traced, traced->latest.time);
    enum run_state state = preempted ? STATE_PREEMPTED : STATE_BLOCKED;
    open_interval(traced, waits->hides_preemption ? STATE_WAITING : state, traced->exit_stack,
                  traced->latest.time);
    traced->exit_stack = NO_ID;
    waits->switches++;
    return ok;
}

void waits_name(struct waits *waits, struct thread_event event)
{
    uint32_t index = id_map_get(&waits->by_tid, 0, (uint64_t)event.tid);
    if (index != NO_ID && waits->threads.items[index].ended)
        waits->threads.items[index] =
            (struct traced_thread){.cpu_stack = NO_ID, .exit_stack = NO_ID, .waker = NO_WAKER};
    struct traced_thread *traced = find_thread(waits, event);
    if (traced)
        traced->predates_recording = event.time == 0;

    /* A thread mostly names itself as it starts, and is then known by that name alone. */
    if (traced && traced->state == STATE_RUNNING && !traced->interval.count)
        open_interval(traced, STATE_RUNNING, NO_ID, traced->interval.time);
}

/* Forgets the threads that had ended by the last sweep. */
static void sweep(struct waits *waits)
{
    size_t kept = 0;
    id_map_free(&waits->by_tid);
    for (size_t i = 0; i < waits->threads.count; i++) {
        struct traced_thread traced = waits->threads.items[i];
        if (traced.is_stale)
            continue;
        traced.is_stale = traced.ended;
        id_map_set(&waits->by_tid, 0, (uint64_t)traced.latest.tid, (uint32_t)kept);
        waits->threads.items[kept++] = traced;
    }
    waits->threads.count = kept;
    waits->exits = 0;
}

bool waits_exit(struct waits *waits, struct thread_event event)
{
    struct traced_thread *traced = find_thread(waits, event);
    if (!traced)
        return true;
    traced->ended = true;
    bool ok = close_interval(waits, traced, traced->latest.time);
    if (++waits->exits >= MAX(ENDED_KEPT, waits->threads.count / 4))
        sweep(waits);
    return ok;
}

static void warn(const struct waits *waits)
{
    struct reader_context *context = waits->context;
    const struct input *input = reader_input(context);
    double cost = (double)(waits->switches + waits->wakings) *
                  (input->recording.stacks.copy_size && !input->recording.sampling.is_user_only
                       ? COPYING_SWITCH_COST
                       : SWITCH_COST);
    double busy = (double)MAX(waits->running, (uint64_t)(waits->last_time - waits->first_time));
    if (input->recording.losses.records || waits->broken * 100 > waits->switches + 100)
        reader_warn(context,
                    "context switches were lost, so waits are missing or too long; record fewer "
                    "threads%s",
                    input->recording.stacks.copy_size ? ", or with --call-graph fp" : "");
    if (input->recording.losses.wait_stacks)
        reader_warn(context,
                    "switches came too fast for their stacks, so %s were left out; the times of "
                    "the waits are true",
                    format_count(input->recording.losses.wait_stacks).text);
    if (cost > busy * MUCH_OVERHEAD)
        reader_warn(context,
                    "recording %s context switches took roughly %s, %s of the running time; that "
                    "overhead changes the timing",
                    format_count(waits->switches).text, format_amount(cost, UNIT_NANOSECONDS).text,
                    format_brief_share(MIN(share_of(cost, (double)waits->running), 1)).text);
}

/* In a deadlock, nothing is recorded until the end. A time namespace may have shifted the clock. */
static int64_t end_of_waits(const struct waits *waits)
{
    bool same_clock = waits->last_time == 0 || waits->last_time >= waits->started - START_DELAY;
    return same_clock ? MAX(waits->stopped, waits->last_time) : waits->last_time;
}

bool waits_finish(struct waits *waits)
{
    bool ok = true;
    if (!waits->has_switches || !waits->has_stacks)
        return true;
    for (size_t i = 0; i < waits->threads.count && ok; i++) {
        struct traced_thread *traced = &waits->threads.items[i];
        if (traced->state == STATE_NONE && traced->predates_recording)
            open_interval(traced, STATE_WAITING, NO_ID,
                          waits->first_time ? waits->first_time : waits->started);
        int64_t end = state_is_waiting(traced->state) ? end_of_waits(waits) : waits->last_time;
        ok = traced->ended || close_interval(waits, traced, end);
        traced->ended = true;
    }
    warn(waits);
    return ok;
}

bool waits_next_open(const struct waits *waits, int64_t now, size_t *next, struct open_wait *wait)
{
    while (waits->has_switches && waits->has_stacks && *next < waits->threads.count) {
        const struct traced_thread *traced = &waits->threads.items[(*next)++];
        if (traced->ended || !state_is_waiting(traced->state) || traced->interval.time >= now)
            continue;
        *wait = (struct open_wait){traced->interval, traced->state,
                                   traced->woken ? now - traced->woken : NO_TIME};
        wait->sample.weight = (uint64_t)(now - traced->interval.time);
        return true;
    }
    return false;
}

void waits_remap(struct waits *waits, struct remap *remap)
{
    for (size_t i = 0; i < waits->threads.count; i++) {
        struct traced_thread *traced = &waits->threads.items[i];
        uint32_t *stacks[] = {&traced->latest.root, &traced->interval.stack, &traced->cpu_stack,
                              &traced->exit_stack};
        for (size_t k = 0; k < COUNT_OF(stacks); k++)
            *stacks[k] =
                traced->ended || *stacks[k] == NO_ID ? NO_ID : remap_stack(remap, *stacks[k]);
        if (traced->ended)
            continue;
        traced->latest.thread = remap_thread(remap, traced->latest.thread);
        traced->interval.thread =
            traced->state ? remap_thread(remap, traced->interval.thread) : NO_ID;
        remap_waker(remap, &traced->waker);
    }
}

void waits_free(struct waits *waits)
{
    id_map_free(&waits->by_tid);
    ARRAY_FREE(waits->threads);
}
