#include "query/activity.h"

#include <math.h>

#define SECOND INT64_C(1000000000)

/* Keeps the error of a sum from making a burst of even work. */
#define ROUNDING 1e-9

enum {
    FINEST_BUCKETS = 2048,
    SAMPLES_PER_BUCKET = 8,
    TRIMMING_PARTS = 64,
};

/* A sample as the timeline sees it. All zeros is the place before the first. */
struct timed_sample {
    struct selected at;
    int64_t time;
    uint32_t thread;
    bool base;
    struct bucket bucket;
};

/* Moves to the next sample that has a time. One that is on both sides comes once. */
static bool next_timed_sample(const struct activity *activity, const struct analysis *analysis,
                              struct timed_sample *timed)
{
    const struct profile *profile = analysis->profile;
    struct selected *at = &timed->at;
    const struct sample *last = at->sample;
    do {
        if (!analysis_next(analysis, at))
            return false;
    } while (at->sample == last || at->sample->time == NO_TIME);

    const struct search *search = activity->rules.search;
    bool marked = activity->rules.self
                      ? search_matches(search, calltree_at(&analysis->tree, at->node)->label)
                      : search_in_stack(search, at->node);
    double amount = (double)at->weight * analysis->unit_scale;
    uint32_t input = profile->series.items[at->sample->series].input;
    timed->time = at->sample->time - profile->inputs.items[input].first_time;
    timed->thread = at->sample->thread;
    timed->base = at->side == SIDE_BASE && !analysis->selection.one_recording;
    timed->bucket = (struct bucket){amount, marked ? amount : 0};
    return true;
}

struct interval activity_interval(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    struct interval whole = {INT64_MAX, 0};
    for (size_t i = 0; i < analysis->selection.series_count && i < profile->series.count; i++) {
        const struct series_choice *choice = &analysis->selection.series[i];
        const struct input *input = &profile->inputs.items[profile->series.items[i].input];
        for (enum side side = SIDE_MAIN; side < SIDES && input->first_time != NO_TIME; side++) {
            struct time_window window = choice->window[side];
            if (!choice->on[side])
                continue;
            if (window.outside)
                window = (struct time_window){INT64_MIN, INT64_MAX, false};
            whole.from = MIN(whole.from, MAX(window.from, input->first_time) - input->first_time);
            whole.to = MAX(whole.to, MIN(window.to, input->last_time + 1) - input->first_time);
        }
    }
    return whole.from < whole.to ? whole : (struct interval){0, 0};
}

static size_t part_at(struct interval whole, size_t parts, int64_t time)
{
    double part = (double)(time - whole.from) / (double)(whole.to - whole.from) * (double)parts;
    return (size_t)CLAMP(part, 0, (double)(parts - 1));
}

static int64_t start_of_part(struct interval whole, size_t parts, size_t part)
{
    if (part >= parts)
        return whole.to;
    return whole.from +
           (int64_t)ceil((double)(whole.to - whole.from) * (double)part / (double)parts);
}

size_t activity_column_at(const struct activity *activity, int64_t time)
{
    return part_at(activity->whole, activity->rules.columns, time);
}

struct interval activity_column(const struct activity *activity, size_t column)
{
    return (struct interval){start_of_part(activity->whole, activity->rules.columns, column),
                             start_of_part(activity->whole, activity->rules.columns, column + 1)};
}

static int64_t half_column(const struct activity *activity)
{
    return (activity->whole.to - activity->whole.from) / (int64_t)activity->rules.columns / 2;
}

/* What a column of the map shows: the periods that start nearest to it, or the one it is in. */
static struct interval periods_of(const struct activity *activity, size_t column)
{
    struct interval time = activity_column(activity, column);
    time.from -= column > 0 ? half_column(activity) : 0;
    time.to -= column + 1 < activity->rules.columns ? half_column(activity) : 0;
    int64_t first = column ? (time.from - 1) / activity->period + 1 : time.from / activity->period;
    int64_t end = (time.to - 1) / activity->period + 1;
    return (struct interval){MIN(first, end - 1), end};
}

struct interval activity_cell(const struct activity *activity, size_t column, size_t slot)
{
    struct interval periods = periods_of(activity, column);
    struct interval time = {periods.from * activity->period, periods.to * activity->period};
    size_t slots = activity->rules.slots;
    if (periods.to - periods.from == 1)
        time = (struct interval){start_of_part(time, slots, slot),
                                 start_of_part(time, slots, slot + 1)};
    return time;
}

static void add(struct bucket *sum, struct bucket bucket)
{
    sum->amount += bucket.amount;
    sum->marked += bucket.marked;
}

static struct lane *add_lane(struct activity *activity, uint32_t thread, bool base)
{
    struct bucket *buckets = allocate(activity->rules.columns, sizeof *buckets);
    ARRAY_PUSH(activity->lanes, (struct lane){.thread = thread, .base = base, .buckets = buckets});
    return &ARRAY_LAST(activity->lanes);
}

/* Gives the heaviest threads a lane each and the rest one together. Returns each thread's lane. */
static uint32_t *choose_lanes(struct activity *activity, const struct analysis *analysis)
{
    size_t count = analysis->profile->threads.count;
    double *amounts = allocate(count, sizeof *amounts);
    uint32_t *lane_of = allocate(count, sizeof *lane_of);
    bool has_base = false;
    size_t left = 0;
    for (struct timed_sample timed = {0}; next_timed_sample(activity, analysis, &timed);) {
        has_base = has_base || timed.base;
        if (timed.base || timed.thread == NO_ID || timed.bucket.amount == 0)
            continue;
        left += amounts[timed.thread] == 0;
        amounts[timed.thread] += timed.bucket.amount;
    }
    if (has_base && activity->rules.most_lanes)
        add_lane(activity, NO_ID, true);
    for (size_t i = 0; i < count; i++)
        lane_of[i] = NO_ID;
    for (; left && activity->lanes.count + (left > 1) < activity->rules.most_lanes; left--) {
        uint32_t best = 0;
        for (uint32_t i = 0; i < count; i++)
            best = amounts[i] > amounts[best] ? i : best;
        amounts[best] = 0;
        lane_of[best] = (uint32_t)activity->lanes.count;
        add_lane(activity, best, false)->threads = 1;
    }
    if (left && activity->lanes.count < activity->rules.most_lanes) {
        for (size_t i = 0; i < count; i++)
            lane_of[i] = MIN(lane_of[i], (uint32_t)activity->lanes.count);
        add_lane(activity, NO_ID, false)->threads = (uint32_t)left;
    }
    free(amounts);
    return lane_of;
}

/*
 * Where a period is summed: in the first column that shows it. One that was under way before the
 * first column has a spare one after the last, as the next may start in the first column too.
 */
static struct bucket *home_of(const struct activity *activity, int64_t period)
{
    int64_t start = period * activity->period;
    size_t column = start < activity->whole.from
                        ? activity->rules.columns
                        : activity_column_at(activity, start + half_column(activity));
    return &activity->map[column * activity->rules.slots];
}

static void add_to_map(struct activity *activity, struct timed_sample timed)
{
    size_t slot = part_at((struct interval){0, activity->period}, activity->rules.slots,
                          timed.time % activity->period);
    add(&home_of(activity, timed.time / activity->period)[slot], timed.bucket);
}

/* Gives each column the mean of its periods. Backwards, as they are summed in it or before it. */
static void spread_map(struct activity *activity)
{
    size_t slots = activity->rules.slots;
    for (size_t column = activity->rules.columns; column-- > 0;) {
        struct interval periods = periods_of(activity, column);
        const struct bucket *first = home_of(activity, periods.from);
        const struct bucket *last = home_of(activity, periods.to - 1);
        double count = (double)(periods.to - periods.from);
        for (size_t slot = 0; slot < slots; slot++) {
            struct bucket sum = first[slot];
            if (last != first)
                add(&sum, last[slot]);
            activity->map[column * slots + slot] =
                (struct bucket){sum.amount / count, sum.marked / count};
        }
    }
}

static int64_t period_for(struct interval whole)
{
    for (int64_t period = SECOND; period >= SECOND / 10; period /= 10) {
        if (whole.to - whole.from >= period * 3 / 2)
            return period;
    }
    return 0;
}

void activity_build(struct activity *activity, const struct analysis *analysis,
                    struct activity_rules rules)
{
    *activity = (struct activity){.rules = rules, .whole = activity_interval(analysis)};
    if (activity->whole.to == 0)
        return;
    activity->all = allocate(rules.columns, sizeof *activity->all);
    activity->period = rules.slots ? period_for(activity->whole) : 0;
    activity->map = allocate((rules.columns + 1) * rules.slots, sizeof *activity->map);
    uint32_t *lane_of = choose_lanes(activity, analysis);
    for (struct timed_sample timed = {0}; next_timed_sample(activity, analysis, &timed);) {
        size_t column = activity_column_at(activity, timed.time);
        uint32_t lane = timed.thread == NO_ID ? NO_ID : lane_of[timed.thread];
        lane = timed.base ? 0 : lane;
        if (lane < activity->lanes.count) {
            add(&activity->lanes.items[lane].buckets[column], timed.bucket);
            activity->lanes.items[lane].amount += timed.bucket.amount;
        }
        if (timed.base)
            continue;
        add(&activity->all[column], timed.bucket);
        add(&activity->sum, timed.bucket);
        if (activity->period)
            add_to_map(activity, timed);
    }
    if (activity->period)
        spread_map(activity);
    free(lane_of);
}

void activity_free(struct activity *activity)
{
    for (size_t i = 0; i < activity->lanes.count; i++)
        free(activity->lanes.items[i].buckets);
    ARRAY_FREE(activity->lanes);
    free(activity->all);
    free(activity->map);
    *activity = (struct activity){0};
}

struct bucket activity_within(const struct activity *activity, const struct analysis *analysis,
                              struct interval interval)
{
    struct bucket sum = {0};
    for (struct timed_sample timed = {0}; next_timed_sample(activity, analysis, &timed);) {
        if (!timed.base && timed.time >= interval.from && timed.time < interval.to)
            add(&sum, timed.bucket);
    }
    return sum;
}

/* Bursts */

/* The run of buckets with the largest sum, which is then used up. Empty if no sum is positive. */
static struct interval take_best_run(double *scores, size_t count, struct interval whole)
{
    size_t first = 0;
    size_t end = 0;
    double best = 0;
    double sum = 0;
    for (size_t i = 0, start = 0; i < count; i++) {
        start = sum > 0 ? start : i;
        sum = fmax(sum, 0) + scores[i];
        if (sum > best) {
            best = sum;
            first = start;
            end = i + 1;
        }
    }
    for (size_t i = first; i < end; i++)
        scores[i] = -HUGE_VAL;
    return (struct interval){start_of_part(whole, count, first), start_of_part(whole, count, end)};
}

/* The weight that bursts are sought in, for each of `count` parts of an interval. */
static double *weigh_parts(const struct activity *activity, const struct analysis *analysis,
                           struct interval interval, size_t count)
{
    double *parts = allocate(count, sizeof *parts);
    for (struct timed_sample timed = {0}; next_timed_sample(activity, analysis, &timed);) {
        if (!timed.base && timed.time >= interval.from && timed.time < interval.to)
            parts[part_at(interval, count, timed.time)] +=
                activity->sum.marked > 0 ? timed.bucket.marked : timed.bucket.amount;
    }
    return parts;
}

/* A bucket counts for a burst by how far it is above the mean and part of a deviation. */
static double threshold_of(const double *parts, size_t count)
{
    double mean = 0;
    double variance = 0;
    for (size_t i = 0; i < count; i++)
        mean += parts[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        variance += pow(parts[i] - mean, 2) / (double)count;
    return mean * (1 + ROUNDING) + sqrt(variance) / 2;
}

/* Takes `parts`, which cover `interval`, and frees them. */
static struct interval find_run(double *parts, size_t count, struct interval interval,
                                double threshold, size_t rank)
{
    for (size_t i = 0; i < count; i++)
        parts[i] -= threshold;
    struct interval run = take_best_run(parts, count, interval);
    for (; rank > 0 && run.from < run.to; rank--)
        run = take_best_run(parts, count, interval);
    free(parts);
    return run;
}

struct interval activity_burst(const struct activity *activity, const struct analysis *analysis,
                               size_t rank)
{
    struct interval whole = activity->whole;
    size_t samples = (size_t)analysis_total(analysis).side[SIDE_MAIN].samples;
    size_t count = CLAMP(samples / SAMPLES_PER_BUCKET, activity->rules.columns, FINEST_BUCKETS);
    double *parts = weigh_parts(activity, analysis, whole, count);
    double threshold = threshold_of(parts, count);
    struct interval rough = find_run(parts, count, whole, threshold, rank);
    if (rough.from == rough.to)
        return rough;

    /* A burst can be much shorter than a bucket, so its ends are sought again within. */
    double buckets =
        (double)(rough.to - rough.from) / (double)(whole.to - whole.from) * (double)count;
    parts = weigh_parts(activity, analysis, rough, TRIMMING_PARTS);
    struct interval trimmed =
        find_run(parts, TRIMMING_PARTS, rough, threshold * buckets / TRIMMING_PARTS, 0);
    return trimmed.from < trimmed.to ? trimmed : rough;
}
