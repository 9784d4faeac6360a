#include "query/idle.h"

#include "query/time/wait_reason.h"

#define IDLE_RUNNING 0.005
#define IDLE_IN_ONE_PLACE 0.97
#define SHORTEST_BLOCK 1e6 /* nanoseconds */

/* Without thread ids, the idle task is known by its name or by the kernel's idle loop. */
static bool *find_idle_stacks(const struct profile *profile)
{
    const unsigned at_root = FRAME_IDLE_TASK | FRAME_IDLE_SCRIPT | FRAME_IDLE_LOOP;
    if (!(profile->frames.all_flags & at_root))
        return NULL;
    bool *idle = allocate(stacks_count(&profile->stacks), sizeof *idle);
    for (uint32_t id = ROOT_STACK + 1; id < stacks_count(&profile->stacks); id++) {
        const struct stack_node *node = stacks_at(&profile->stacks, id);
        idle[id] = idle[node->parent] ||
                   frames_has(&profile->frames, node->label,
                              node->parent == ROOT_STACK ? at_root : FRAME_IDLE_LOOP);
    }
    return idle;
}

/* What a thread did over the whole recording. Its place is the stack of its longest wait. */
struct thread_use {
    const struct sample *longest; /* or NULL */
    double all;
    double running;
    double in_place;
    bool has_woken; /* another thread, after a wait in its place */
    bool is_active; /* it then came back to its place, or was ever blocked elsewhere */
};

/* Gives each stack its place in `merged`, where those that differ only in their lines are one. */
static uint32_t *number_places(const struct stacks *stacks, struct stacks *merged)
{
    uint32_t *places = allocate(stacks_count(stacks), sizeof *places);
    for (uint32_t id = ROOT_STACK + 1; id < stacks_count(stacks); id++) {
        const struct stack_node *node = stacks_at(stacks, id);
        places[id] = stacks_child_at(merged, places[node->parent], node->label, NO_LOCATION);
    }
    return places;
}

static void find_longest_waits(struct thread_use *uses, const struct profile *profile)
{
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        if (!state_is_waiting(profile->series.items[sample->series].state) ||
            sample->thread == NO_ID)
            continue;
        struct thread_use *use = &uses[sample->thread];
        if (!use->longest || sample->weight > use->longest->weight)
            use->longest = sample;
    }
}

static void add_use(struct thread_use *uses, const struct profile *profile, const uint32_t *places,
                    const struct sample *sample)
{
    struct thread_use *use = &uses[sample->thread];
    enum run_state state = profile->series.items[sample->series].state;
    double length = (double)(sample_end(profile, sample) - sample->time);
    use->all += length;
    if (state == STATE_RUNNING) {
        use->running += length;
    } else if (state != STATE_PREEMPTED) {
        double blocked = length - (double)MAX(sample_run_queue(profile, sample), 0);
        bool is_in_place = places[sample->stack] == places[use->longest->stack];
        use->in_place += is_in_place ? blocked : 0;
        use->is_active |= is_in_place ? use->has_woken : blocked >= SHORTEST_BLOCK;
    }
    const struct waker *waker = sample_waker(profile, sample);
    if (waker)
        uses[waker->thread].has_woken |= uses[waker->thread].in_place > 0;
}

static bool is_idle(const struct thread_use *use, const struct profile *profile)
{
    return use->longest && wait_kind(profile, use->longest) & FRAME_AWAITS_WORK &&
           use->in_place > use->all * IDLE_IN_ONE_PLACE && use->running < use->all * IDLE_RUNNING &&
           !use->is_active;
}

bool idle_mark_threads(bool *idle, const struct profile *profile)
{
    struct thread_use *uses = allocate(profile->threads.count, sizeof *uses);
    struct stacks merged;
    stacks_init(&merged);
    uint32_t *places = number_places(&profile->stacks, &merged);
    find_longest_waits(uses, profile);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        if (profile->series.items[sample->series].state != STATE_NONE && sample->thread != NO_ID)
            add_use(uses, profile, places, sample);
    }
    bool any = false;
    for (size_t i = 0; i < profile->threads.count; i++) {
        idle[i] |= is_idle(&uses[i], profile);
        any = any || idle[i];
    }
    stacks_free(&merged);
    free(places);
    free(uses);
    return any;
}

bool idle_find(struct selection *selection, const struct profile *profile)
{
    selection->idle_stack = find_idle_stacks(profile);
    bool any = selection->idle_stack != NULL;
    struct flag_index index = {0};
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        selection->idle_thread[i] =
            thread->tid == 0 || frame_flags_of_name(thread->comm, &index) & FRAME_IDLE_TASK;
        any = any || selection->idle_thread[i];
    }
    return (selection->intervals && selection->hides_idle &&
            idle_mark_threads(selection->idle_thread, profile)) ||
           any;
}
