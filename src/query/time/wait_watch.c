#include "query/time/wait_watch.h"

#include "query/pattern.h"
#include "query/reshape.h"
#include "query/time/timing.h"
#include "query/time/wait_reason.h"

/* No thread asks for these, or for a preemption. */
#define IMPOSED_WAITS (FRAME_WAIT_LOCK | FRAME_WAIT_DISK | FRAME_WAIT_WRITE)

/* So many short waits in a row make a rhythm. */
#define RHYTHM_WAITS 8

/* The verdict on an open wait is this, or else the stack with which it did not count. */
#define FOUND (NO_ID - 1)

struct long_wait {
    struct sample sample; /* its series is not to be used */
    enum run_state state;
    size_t samples_before; /* in the profile */
    int64_t run_queue;     /* or NO_TIME */
    bool is_open;
};

struct long_waits {
    struct long_wait *items;
    size_t count;
    size_t capacity;
};

static uint32_t tid_of(const struct profile *profile, const struct sample *sample)
{
    return (uint32_t)profile->threads.items[sample->thread].tid;
}

static struct trigger trigger_of(const struct wait_watch *watch, const struct sample *wait)
{
    return (struct trigger){TRIGGER_WAIT, wait->time + watch->limit, tid_of(watch->profile, wait)};
}

/* Which waits count */

static bool is_voluntary(const struct profile *profile, enum run_state state, uint32_t stack)
{
    return state_is_waiting(state) && state != STATE_PREEMPTED &&
           !(wait_kind_of_stack(profile, stack) & IMPOSED_WAITS);
}

/* Whether the thread's last voluntary waits all stayed below the limit. */
static bool breaks_rhythm(const struct wait_watch *watch, const struct long_wait *wait)
{
    const struct profile *profile = watch->profile;
    size_t short_waits = 0;
    for (size_t i = wait->samples_before; i-- > 0 && short_waits < RHYTHM_WAITS;) {
        const struct sample *sample = &profile->samples.items[i];
        if (sample->thread != wait->sample.thread ||
            !is_voluntary(profile, timing_state(profile, sample), sample->stack))
            continue;
        if (sample_end(profile, sample) - sample->time >= watch->limit)
            return false;
        short_waits++;
    }
    return short_waits == RHYTHM_WAITS;
}

static bool counts(const struct wait_watch *watch, const struct long_wait *wait)
{
    const struct profile *profile = watch->profile;
    if (!is_voluntary(profile, wait->state, wait->sample.stack) ||
        wait->run_queue >= watch->limit || query_count_steps(watch->query, STEP_FOCUS))
        return true;
    /* A pool falls idle after each burst of work, and so do the kernel's threads. */
    bool may_be_idle = wait_kind_of_stack(profile, wait->sample.stack) & FRAME_AWAITS_WORK ||
                       !profile_stack_has_user_code(profile, wait->sample.stack);
    return (!may_be_idle || watch->query->thread) && breaks_rhythm(watch, wait);
}

/* Finding long waits */

/* For a wait that was found while it was open. */
static void settle(const struct wait_watch *watch, const struct sample *wait,
                   struct trigger_list *triggers)
{
    struct trigger own = trigger_of(watch, wait);
    size_t kept = 0;
    for (size_t i = 0; i < triggers->count; i++) {
        struct pending_trigger pending = triggers->items[i];
        if (pending.trigger.tid == own.tid && pending.trigger.time == own.time)
            pending.end = sample_end(watch->profile, wait);
        if (pending.end >= pending.trigger.time)
            triggers->items[kept++] = pending;
    }
    triggers->count = kept;
}

static uint32_t verdict_on(const struct wait_watch *watch, const struct sample *wait)
{
    return id_map_get(&watch->open, tid_of(watch->profile, wait), (uint64_t)wait->time);
}

static void list_ended(struct wait_watch *watch, struct long_waits *found,
                       struct trigger_list *triggers)
{
    const struct profile *profile = watch->profile;
    for (; watch->samples_seen < profile->samples.count; watch->samples_seen++) {
        const struct sample *sample = &profile->samples.items[watch->samples_seen];
        if (!state_is_waiting(timing_state(profile, sample)))
            continue;
        if (verdict_on(watch, sample) == FOUND)
            settle(watch, sample, triggers);
        else if (sample_end(profile, sample) - sample->time >= watch->limit)
            ARRAY_PUSH(*found, (struct long_wait){*sample, timing_state(profile, sample),
                                                  watch->samples_seen,
                                                  sample_run_queue(profile, sample), false});
    }
}

static void list_open(struct wait_watch *watch, const struct waits *waits, int64_t now,
                      struct long_waits *found)
{
    struct id_map open = {0};
    struct open_wait wait;
    for (size_t next = 0; waits && waits_next_open(waits, now, &next, &wait);) {
        struct sample sample = wait.sample;
        if (now - sample.time < watch->limit)
            continue;
        uint32_t verdict = verdict_on(watch, &sample);
        id_map_set(&open, tid_of(watch->profile, &sample), (uint64_t)sample.time,
                   verdict == FOUND ? FOUND : sample.stack);
        /* A sampler may find the stack of a wait only after a while. */
        if (verdict != FOUND && verdict != sample.stack)
            ARRAY_PUSH(*found, (struct long_wait){sample, wait.state, watch->samples_seen,
                                                  wait.run_queue, true});
    }
    id_map_free(&watch->open);
    watch->open = open;
}

/* The query's selection */

static bool keep_selected_threads(const struct wait_watch *watch, struct long_waits *waits,
                                  struct error *error)
{
    const struct query *query = watch->query;
    struct pattern *pattern =
        query->thread ? pattern_compile(query->thread, PATTERN_FILTER, error) : NULL;
    if (query->thread && !pattern)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < waits->count; i++) {
        const struct sample *sample = &waits->items[i].sample;
        struct span name = strings_text(&watch->profile->thread_names, sample->thread);
        if ((!pattern || pattern_matches(pattern, name)) &&
            (!query->cpus || cpu_list_has(span_of(query->cpus), sample->cpu, &(bool){false})) &&
            counts(watch, &waits->items[i]))
            waits->items[kept++] = waits->items[i];
    }
    waits->count = kept;
    bool ok = !pattern || !pattern_gave_up(pattern, error);
    if (pattern)
        pattern_free(pattern);
    return ok;
}

static bool keep_selected_stacks(const struct wait_watch *watch, struct long_waits *waits,
                                 struct error *error)
{
    struct frames frames;
    struct shape shape;
    struct line_table lines = {0};
    struct ownership ownership;
    frames_extend(&frames, &watch->profile->frames);
    shape_init(&shape, &watch->profile->stacks, &frames);
    bool ok =
        ownership_init(&ownership, watch->profile, &frames, &lines, &watch->query->own, error) &&
        shape_apply(&shape, watch->query, &ownership, NULL, error);
    size_t kept = 0;
    for (size_t i = 0; ok && i < waits->count; i++) {
        if (!shape.dropped_by[waits->items[i].sample.stack])
            waits->items[kept++] = waits->items[i];
    }
    waits->count = kept;
    ownership_free(&ownership);
    line_table_free(&lines);
    shape_free(&shape);
    frames_free(&frames);
    return ok;
}

static int compare_starts(const void *left, const void *right)
{
    const struct long_wait *a = left;
    const struct long_wait *b = right;
    return COMPARE(a->sample.time, b->sample.time);
}

bool wait_watch_check(struct wait_watch *watch, const struct waits *waits, int64_t now,
                      struct trigger_list *triggers, struct error *error)
{
    struct long_waits found = {0};
    list_ended(watch, &found, triggers);
    list_open(watch, waits, now, &found);
    bool ok = !found.count || keep_selected_threads(watch, &found, error);
    if (ok && found.count && watch->query->step_count)
        ok = keep_selected_stacks(watch, &found, error);
    ARRAY_SORT(found, compare_starts);
    for (size_t i = 0; ok && i < found.count; i++) {
        const struct sample *wait = &found.items[i].sample;
        struct trigger trigger = trigger_of(watch, wait);
        int64_t end = found.items[i].is_open ? trigger.time : sample_end(watch->profile, wait);
        ARRAY_PUSH(*triggers, (struct pending_trigger){trigger, end});
        if (found.items[i].is_open)
            id_map_set(&watch->open, tid_of(watch->profile, wait), (uint64_t)wait->time, FOUND);
    }
    ARRAY_FREE(found);
    return ok;
}

void wait_watch_free(struct wait_watch *watch)
{
    id_map_free(&watch->open);
}
