#include "query/idle.h"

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

/* What a thread did over the whole recording. Its usual place is that of most of its time. */
struct thread_use {
    double all;
    double running;
    double in_place;
    double lead; /* of `place` in the vote */
    uint32_t place;
    bool
        was_active; /* after a wait in its place, it woke another thread or was blocked elsewhere */
    bool has_worked; /* and then came back to its place */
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

/* A majority vote, which needs no sum for each place. */
static void vote_for_place(struct thread_use *use, uint32_t place, double weight)
{
    use->lead += place == use->place ? weight : -weight;
    if (use->lead < 0) {
        use->place = place;
        use->lead = -use->lead;
    }
}

static void add_use(struct thread_use *use, uint32_t place, double weight, enum run_state state)
{
    use->all += weight;
    use->running += state == STATE_RUNNING ? weight : 0;
    if (place == use->place) {
        use->in_place += weight;
        use->has_worked |= use->was_active;
    } else if (use->in_place > 0) {
        use->was_active |= state == STATE_BLOCKED && weight >= SHORTEST_BLOCK;
    }
}

static void weigh_threads(struct thread_use *uses, const struct profile *profile,
                          const uint32_t *places, bool voting)
{
    double weight_of_one = (double)power_of_ten(profile->decimals);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        enum run_state state = profile->series.items[sample->series].state;
        if (state == STATE_NONE || sample->thread == NO_ID)
            continue;
        double weight = (double)sample->weight / weight_of_one;
        if (voting)
            vote_for_place(&uses[sample->thread], places[sample->stack], weight);
        else
            add_use(&uses[sample->thread], places[sample->stack], weight, state);
        const struct waker *waker = voting ? NULL : sample_waker(profile, sample);
        if (waker)
            uses[waker->thread].was_active |= uses[waker->thread].in_place > 0;
    }
}

/* A thread that is stuck on a lock may be in a deadlock. */
static bool waits_for_a_lock(const struct frames *frames, const struct stacks *stacks,
                             uint32_t stack)
{
    for (; stack != ROOT_STACK; stack = stacks_at(stacks, stack)->parent) {
        if (frames_has(frames, stacks_at(stacks, stack)->label, FRAME_LOCK))
            return true;
    }
    return false;
}

/*
 * A thread of a pool that got no work hardly runs, and always waits in one place. What it does as
 * it starts and ends is no work.
 */
static bool find_idle_pools(struct selection *selection, const struct profile *profile)
{
    struct thread_use *uses = allocate(profile->threads.count, sizeof *uses);
    struct stacks merged;
    stacks_init(&merged);
    uint32_t *places = number_places(&profile->stacks, &merged);
    weigh_threads(uses, profile, places, true);
    weigh_threads(uses, profile, places, false);
    bool any = false;
    for (size_t i = 0; i < profile->threads.count; i++) {
        struct thread_use use = uses[i];
        selection->idle_thread[i] |=
            use.running < use.all * IDLE_RUNNING && use.in_place > use.all * IDLE_IN_ONE_PLACE &&
            !use.has_worked && !waits_for_a_lock(&profile->frames, &merged, use.place);
        any = any || selection->idle_thread[i];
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
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        selection->idle_thread[i] =
            thread->tid == 0 || frame_flags_of_name(thread->comm) & FRAME_IDLE_TASK;
        any = any || selection->idle_thread[i];
    }
    return (selection->intervals && selection->hides_idle && find_idle_pools(selection, profile)) ||
           any;
}
