#include "query/select.h"

#include <math.h>

#include "base/system/wall_clock.h"
#include "query/events.h"
#include "query/heap/live_bytes.h"
#include "query/idle.h"
#include "query/pattern.h"

/* Time */

/* Nanoseconds from the first sample, which may be negative. The input has a wall clock. */
static int64_t offset_by_clock(struct time_point point, const struct input *input)
{
    int64_t start = input_wall_time(input, input->first_time);
    int64_t end = start + (input->last_time - input->first_time);
    return time_of_day_find(point.value, start, MIN(end, LATEST_TIME)) - start;
}

static bool check_clock(struct time_range range, const struct input *input, struct error *error)
{
    if (!time_range_is_by_clock(range))
        return true;
    int64_t start = input_wall_time(input, input->first_time);
    if (start == NO_TIME)
        return FAIL(error, "%s does not tell its samples' time of day; give the range in seconds",
                    input->name);
    int64_t length = input->last_time - input->first_time;
    if ((range.from.by_clock && offset_by_clock(range.from, input) > length) ||
        (range.to.by_clock && offset_by_clock(range.to, input) <= 0))
        return FAIL(
            error, "the time range is outside %s, which runs from %s to %s; TZ sets the zone",
            input->name, wall_clock_date(start).text, wall_clock_time(start + length, 3).text);
    return true;
}

static int64_t resolve(struct time_point point, const struct input *input, bool is_end)
{
    double duration = (double)(input->last_time - input->first_time);
    double offset = point.percent ? duration * point.value / 100 : point.value * 1e9;
    if (point.by_clock && input_wall_time(input, input->first_time) != NO_TIME)
        offset = (double)MAX(offset_by_clock(point, input), 0);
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

static bool has_base_input(const struct selection *selection)
{
    for (size_t i = 0; i < selection->series_count; i++) {
        if (selection->series[i].on[SIDE_BASE])
            return true;
    }
    return false;
}

static bool check_times(const struct selection *selection, const struct profile *profile,
                        const struct query *query, struct error *error)
{
    if (query->base_time.kind == TIME_REST && query->time.kind == TIME_ALL)
        return FAIL(error, "--base-time rest needs a --time range to be the rest of");
    bool two_inputs = has_base_input(selection);
    for (size_t i = 0; selection->timed && i < profile->series.count; i++) {
        const struct input *input = &profile->inputs.items[profile->series.items[i].input];
        const struct series *series = &profile->series.items[i];
        bool is_base = selection->series[i].on[SIDE_BASE];
        bool has_own_range = is_base && query->base_time.kind == TIME_RANGE;
        if (series_is_chosen(&selection->series[i]) && input->first_time != NO_TIME &&
            ((!has_own_range && !check_clock(query->time, input, error)) ||
             ((is_base || !two_inputs) && !check_clock(query->base_time, input, error))))
            return false;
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
    bool two_inputs = has_base_input(selection);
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

/* Threads and CPUs */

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
        .event = "",
        .hides_idle = query->idle == IDLE_HIDDEN,
        .timed = query->time.kind != TIME_ALL || query->base_time.kind != TIME_ALL,
    };
    for (uint32_t input = 0; input < profile->inputs.count; input++) {
        if (!query_uses_input(query, profile, input))
            continue;
        ARRAY_PUSH(selection->inputs, input);
        recording_merge(&selection->recording, &profile->inputs.items[input].recording, NULL);
    }
    if (!events_choose(selection, query, warnings, error) ||
        !check_times(selection, profile, query, error))
        return false;
    place_series(selection, profile, query);
    heap_find_peaks(selection);
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        measure_side(selection, profile, side);
    bool any_idle = idle_find(selection, profile);
    selection->omits =
        (selection->hides_idle && any_idle) || selection->timed || query->thread || query->cpus;
    return (!query->thread || choose_threads(selection, profile, query->thread, error)) &&
           (!query->cpus || choose_cpus(selection, profile, query->cpus, error));
}
