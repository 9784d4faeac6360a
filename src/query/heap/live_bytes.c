#include "query/heap/live_bytes.h"

void heap_steps_add(struct heap_steps *steps, const struct profile *profile,
                    const struct sample *sample, int64_t origin)
{
    int64_t end = sample_block(profile, sample)->end;
    ARRAY_PUSH(*steps, (struct heap_step){sample->time - origin, (int64_t)sample->weight, sample});
    if (end != STILL_LIVE)
        ARRAY_PUSH(*steps, (struct heap_step){end - origin, -(int64_t)sample->weight, sample});
}

static int compare_steps(const void *left, const void *right)
{
    const struct heap_step *a = left;
    const struct heap_step *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->weight, b->weight);
}

void heap_steps_sort(struct heap_steps *steps)
{
    ARRAY_SORT(*steps, compare_steps);
}

/* A level lasts from its step to the next. A stated time overrules the search. */
static struct heap_peak find_peak(const struct heap_steps *steps, struct time_window window,
                                  int64_t stated)
{
    struct heap_peak peak = {INT64_MIN, 0};
    uint64_t live = 0;
    window = stated ? (struct time_window){stated, stated + 1, false} : window;
    for (size_t i = 0; i < steps->count; i++) {
        int64_t from = steps->items[i].time;
        int64_t to = i + 1 < steps->count ? steps->items[i + 1].time : INT64_MAX;
        live += (uint64_t)steps->items[i].weight;
        if (!window.outside) {
            from = MAX(from, window.from);
            to = MIN(to, window.to);
        } else if (from >= window.from) {
            from = MAX(from, window.to);
        }
        if (from < to && live > peak.weight)
            peak = (struct heap_peak){from, live};
    }
    return peak;
}

static void place_peaks(struct selection *selection, size_t series, struct heap_steps *steps)
{
    const struct profile *profile = selection->profile;
    const struct input *input = &profile->inputs.items[profile->series.items[series].input];
    struct series_choice *choice = &selection->series[series];
    heap_steps_sort(steps);
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        struct time_window window = choice->window[side];
        window.from = window.outside ? window.from : MAX(window.from, input->first_time);
        if (choice->on[side])
            choice->peak[side] =
                find_peak(steps, window, selection->timed ? 0 : input->recording.heap.peak_time);
    }
    steps->count = 0;
}

/* The samples of an input lie together. */
void heap_find_peaks(struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct heap_steps steps = {0};
    for (size_t i = 0; selection->block_event && i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        if (!series_is_chosen(&selection->series[sample->series]) || !sample_block(profile, sample))
            continue;
        if (steps.count && steps.items[0].sample->series != sample->series)
            place_peaks(selection, steps.items[0].sample->series, &steps);
        heap_steps_add(&steps, profile, sample, 0);
    }
    if (steps.count)
        place_peaks(selection, steps.items[0].sample->series, &steps);
    ARRAY_FREE(steps);
}
