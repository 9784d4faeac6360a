#include "query/selection.h"

#include <math.h>

#include "model/symbol.h"
#include "query/events.h"
#include "query/pattern.h"

#define IDLE_RUNNING 0.005
#define IDLE_IN_ONE_PLACE 0.97
#define HELD_UP 1e6 /* nanoseconds */

/* Time */

static int64_t resolve(struct time_point point, const struct input *input, bool is_end)
{
    double duration = (double)(input->last_time - input->first_time);
    double offset = point.percent ? duration * point.value / 100 : point.value * 1e9;
    if (offset > duration || (is_end && offset >= duration))
        return input->last_time + 1;
    return input->first_time + llround(offset);
}

static struct time_window window_of(struct time_range range, struct time_range other,
                                    const struct input *input)
{
    bool outside = range.kind == TIME_REST;
    if (outside)
        range = other;
    if (range.kind != TIME_RANGE)
        return (struct time_window){INT64_MIN, INT64_MAX, false};
    return (struct time_window){resolve(range.from, input, false), resolve(range.to, input, true),
                                outside};
}

static int64_t duration_in(struct time_window window, const struct input *input)
{
    if (window.from == INT64_MIN)
        return input_duration(input);
    int64_t inside = MAX(MIN(window.to, input->last_time) - window.from, 0);
    return window.outside ? input->last_time - input->first_time - inside : inside;
}

uint64_t selection_clip(const struct selection *selection, const struct sample *sample,
                        const struct time_window *window)
{
    if (sample->time == NO_TIME)
        return 0;
    int64_t from = MAX(sample->time, window->from);
    int64_t to = MIN(sample_end(selection->profile, sample), window->to);
    uint64_t inside =
        from < to ? (uint64_t)(to - from) * power_of_ten(selection->profile->decimals) : 0;
    return window->outside ? sample->weight - inside : inside;
}

static bool check_times(const struct selection *selection, const struct profile *profile,
                        const struct query *query, struct error *error)
{
    if (query->base_time.kind == TIME_REST && query->time.kind == TIME_ALL)
        return FAIL(error, "--base-time rest needs a --time range to be the rest of");
    for (size_t i = 0; selection->timed && i < profile->series.count; i++) {
        const struct input *input = &profile->inputs.items[profile->series.items[i].input];
        const struct series *series = &profile->series.items[i];
        if (!series_is_chosen(&selection->series[i]) || series->timed)
            continue;
        if (input->first_time == NO_TIME)
            return FAIL(error, "%s has no time stamps, so no time range can be taken of it",
                        input->name);
        if (series->weight)
            return FAIL(error,
                        "the samples of %s have no times, so no time range can be taken of them",
                        series->event);
    }
    return true;
}

/* Puts each series on its sides, with the time window that it has there. */
static void place_series(struct selection *selection, const struct profile *profile,
                         const struct query *query)
{
    bool two_inputs = false;
    for (size_t i = 0; i < profile->series.count; i++)
        two_inputs = two_inputs || selection->series[i].on[SIDE_BASE];
    bool two_ranges = query->base_time.kind != TIME_ALL;
    selection->comparing = two_inputs || two_ranges;
    selection->one_recording = two_ranges && !two_inputs;
    struct time_range main_range = query->time;
    struct time_range base_range = two_ranges ? query->base_time : query->time;
    if (two_ranges && !two_inputs && main_range.kind == TIME_ALL)
        main_range.kind = TIME_REST;

    bool swapped = query->swapped && selection->comparing;
    enum side main = swapped ? SIDE_BASE : SIDE_MAIN;
    enum side base = swapped ? SIDE_MAIN : SIDE_BASE;
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct input *input = &profile->inputs.items[profile->series.items[i].input];
        struct series_choice old = selection->series[i];
        struct series_choice *choice = &selection->series[i];
        if (!series_is_chosen(choice))
            continue;
        choice->on[main] = old.on[SIDE_MAIN];
        choice->on[base] = two_ranges && !two_inputs ? old.on[SIDE_MAIN] : old.on[SIDE_BASE];
        choice->window[main] = window_of(main_range, base_range, input);
        choice->window[base] = window_of(base_range, main_range, input);
    }
}

static void measure_side(struct selection *selection, const struct profile *profile, enum side side)
{
    uint32_t last_input = NO_ID;
    bool all_known = true;
    for (size_t i = 0; i < profile->series.count; i++) {
        uint32_t input = profile->series.items[i].input;
        if (!selection->series[i].on[side] || input == last_input)
            continue;
        last_input = input;
        int64_t duration =
            duration_in(selection->series[i].window[side], &profile->inputs.items[input]);
        all_known = all_known && duration > 0 && duration < INT64_MAX - selection->duration[side];
        selection->duration[side] = all_known ? selection->duration[side] + duration : 0;
        selection->runs[side]++;
        selection->on_side[input][side] = true;
    }
}

/* Threads, CPUs and the idle task */

static bool is_in_id(char c)
{
    return is_digit(c) || is_one_of(c, "/-?");
}

/* "swapper", and the same with a CPU or ids after it. */
static bool is_idle_name(struct span name)
{
    return span_drop_prefix(&name, "swapper") &&
           (name.length == 0 || (is_one_of(name.data[0], "/-") && span_all(name, is_in_id)));
}

/* Without thread ids, the idle task is known by its name or by the kernel's idle loop. */
static bool *find_idle_stacks(const struct profile *profile)
{
    const struct frames *frames = &profile->frames;
    enum {
        BUSY,
        IDLE_AT_ROOT,
        IDLE_ANYWHERE
    };
    uint8_t *marks = allocate(frames_count(frames), 1);
    bool any = false;
    for (uint32_t frame = 0; frame < frames_count(frames); frame++) {
        struct span name = symbol_unmarked(frames_name(frames, frame));
        if (is_idle_name(name) || span_is(name, IDLE_NAME))
            marks[frame] = IDLE_AT_ROOT;
        else if (span_is(name, "cpu_startup_entry"))
            marks[frame] = IDLE_ANYWHERE;
        any = any || marks[frame];
    }
    uint32_t count = stacks_count(&profile->stacks);
    bool *idle = any ? allocate(count, sizeof *idle) : NULL;
    for (uint32_t id = 1; idle && id < count; id++) {
        const struct stack_node *node = stacks_at(&profile->stacks, id);
        idle[id] = idle[node->parent] || marks[node->label] == IDLE_ANYWHERE ||
                   (marks[node->label] == IDLE_AT_ROOT && node->parent == ROOT_STACK);
    }
    free(marks);
    return idle;
}

/* What a thread did over the whole recording. Its usual place is that of most of its time. */
struct thread_use {
    double all;
    double running;
    double in_place;
    double lead; /* of `place` in the vote */
    uint32_t place;
    bool has_stirred; /* after a wait in its place, it woke another thread or was held up */
    bool has_worked;  /* and then came back to its place */
};

/* Numbers the stacks so that those which differ only in their lines are one place. */
static uint32_t *number_places(const struct stacks *stacks)
{
    uint32_t *places = allocate(stacks_count(stacks), sizeof *places);
    struct stacks merged;
    stacks_init(&merged);
    for (uint32_t id = ROOT_STACK + 1; id < stacks_count(stacks); id++) {
        const struct stack_node *node = stacks_at(stacks, id);
        places[id] = stacks_child_at(&merged, places[node->parent], node->label, NO_LOCATION);
    }
    stacks_free(&merged);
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
    if (place == use->place && state != STATE_WAKING) {
        use->in_place += weight;
        use->has_worked |= use->has_stirred;
    } else if (use->in_place > 0) {
        use->has_stirred |= state == STATE_WAKING || (state == STATE_BLOCKED && weight >= HELD_UP);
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
    }
}

/*
 * A thread of a pool that got no work hardly runs, and always waits in one place. What it does as
 * it starts and ends is no work.
 */
static bool find_idle_pools(struct selection *selection, const struct profile *profile)
{
    struct thread_use *uses = allocate(profile->threads.count, sizeof *uses);
    uint32_t *places = number_places(&profile->stacks);
    weigh_threads(uses, profile, places, true);
    weigh_threads(uses, profile, places, false);
    bool any = false;
    for (size_t i = 0; i < profile->threads.count; i++) {
        struct thread_use use = uses[i];
        selection->idle_thread[i] |= use.running < use.all * IDLE_RUNNING &&
                                     use.in_place > use.all * IDLE_IN_ONE_PLACE && !use.has_worked;
        any = any || selection->idle_thread[i];
    }
    free(places);
    free(uses);
    return any;
}

/* Returns whether any sample may be the idle task's. */
static bool find_idle(struct selection *selection, const struct profile *profile)
{
    selection->idle_stack = find_idle_stacks(profile);
    bool any = selection->idle_stack != NULL;
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        selection->idle_thread[i] = thread->tid == 0 || is_idle_name(thread->comm);
        any = any || selection->idle_thread[i];
    }
    return (selection->intervals && selection->hides_idle && find_idle_pools(selection, profile)) ||
           any;
}

static bool choose_threads(struct selection *selection, const struct profile *profile,
                           const char *text, struct error *error)
{
    if (profile->threads.count == 0)
        return FAIL(error, "the input names no threads; --focus selects by a frame instead");
    struct pattern *pattern = pattern_compile(text, PATTERN_FILTER, error);
    if (!pattern)
        return false;
    selection->thread_off = allocate(profile->threads.count, sizeof *selection->thread_off);
    for (uint32_t i = 0; i < profile->threads.count; i++)
        selection->thread_off[i] =
            !pattern_matches(pattern, strings_text(&profile->thread_names, i));
    bool ok = !pattern_gave_up(pattern, error);
    pattern_free(pattern);
    return ok;
}

static bool choose_cpus(struct selection *selection, const struct profile *profile,
                        const char *list, struct error *error)
{
    selection->cpu_on = allocate((size_t)NO_CPU + 1, sizeof *selection->cpu_on);
    bool any = false;
    for (size_t i = 0; i < profile->samples.count; i++)
        selection->cpu_on[profile->samples.items[i].cpu] = true;
    selection->cpu_on[NO_CPU] = false;
    for (size_t cpu = 0; cpu < NO_CPU; cpu++) {
        bool valid = false;
        any = any || selection->cpu_on[cpu];
        selection->cpu_on[cpu] = selection->cpu_on[cpu] && cpu_list_has(span_of(list), cpu, &valid);
    }
    return any || FAIL(error, "the input names no CPUs; record with 'perf record --sample-cpu'");
}

bool selection_build(struct selection *selection, const struct profile *profile,
                     const struct query *query, struct warnings *warnings, struct error *error)
{
    *selection = (struct selection){
        .profile = profile,
        .sample_count = profile->samples.count,
        .series = allocate(profile->series.count, sizeof *selection->series),
        .series_count = profile->series.count,
        .on_side = allocate(profile->inputs.count, sizeof *selection->on_side),
        .input_count = profile->inputs.count,
        .idle_thread = allocate(profile->threads.count, sizeof *selection->idle_thread),
        .hides_idle = query->idle == IDLE_HIDDEN,
        .timed = query->time.kind != TIME_ALL || query->base_time.kind != TIME_ALL,
    };
    for (uint32_t input = 0; input < profile->inputs.count; input++) {
        if (query_uses_input(query, profile, input))
            ARRAY_PUSH(selection->inputs, input);
    }
    if (!events_choose(selection, query, warnings, error) ||
        !check_times(selection, profile, query, error))
        return false;
    place_series(selection, profile, query);
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        measure_side(selection, profile, side);
    bool any_idle = find_idle(selection, profile);
    selection->omits =
        (selection->hides_idle && any_idle) || selection->timed || query->thread || query->cpus;
    return (!query->thread || choose_threads(selection, profile, query->thread, error)) &&
           (!query->cpus || choose_cpus(selection, profile, query->cpus, error));
}

void selection_free(struct selection *selection)
{
    ARRAY_FREE(selection->inputs);
    free(selection->series);
    free(selection->on_side);
    free(selection->thread_off);
    free(selection->idle_thread);
    free(selection->idle_stack);
    free(selection->cpu_on);
    buffer_free(&selection->event);
    *selection = (struct selection){0};
}
