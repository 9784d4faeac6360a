#include "query/time/activity.h"

#include <math.h>

#include "query/heap/levels.h"

#define SECOND INT64_C(1000000000)

/* Keeps the error of a sum from making a burst of even work. */
#define ROUNDING 1e-9

enum {
    FINEST_BUCKETS = 2048,
    SAMPLES_PER_BUCKET = 8,
    TRIMMING_PARTS = 64,
    MOST_MAP_STEPS = 256,
};

/* A sample as the overview sees it. All zeros is the place before the first. */
struct timed_sample {
    struct selected at;
    struct interval time;
    double amount;
    bool base;
    bool marked;
    bool counts;
};

static bool next_timed_sample(const struct activity *activity, const struct analysis *analysis,
                              struct timed_sample *timed)
{
    if (!timing_next(analysis, &timed->at))
        return false;
    const struct sample *sample = timed->at.sample;
    timed->time = timing_spread(analysis, sample);
    timed->amount =
        (double)selection_weight(&analysis->selection, sample) * analysis->scale.of_sample;
    timed->base = timing_is_base(analysis, &timed->at);
    timed->marked = marks_hold(activity->rules.marks, analysis, timed->at.node);
    timed->counts =
        !activity->running_only || !state_is_waiting(timing_state(analysis->profile, sample));
    return true;
}

/* Adds the part of a sample that lies in `time`. */
static void add(struct bucket *sum, const struct timed_sample *timed, struct interval time)
{
    int64_t length = interval_length(timed->time);
    double part = length ? (double)interval_overlap(timed->time, time) / (double)length
                         : interval_has(time, timed->time.from);
    sum->amount += timed->amount * part;
    sum->marked += timed->marked ? timed->amount * part : 0;
}

static void add_to_columns(struct bucket *buckets, struct ruler ruler,
                           const struct timed_sample *timed)
{
    size_t first = ruler_column_at(ruler, timed->time.from);
    size_t last = ruler_column_at(ruler, timed->time.to);
    if (first == last)
        add(&buckets[first], timed, ruler.time);
    for (size_t column = first; first < last && column <= last; column++)
        add(&buckets[column], timed, ruler_column(ruler, column));
}

/* The heat map */

static int64_t half_column(const struct activity *activity)
{
    return interval_length(activity->ruler.time) / (int64_t)activity->ruler.columns / 2;
}

/* What a column of the map shows: the periods that start nearest to it, or the one it is in. */
static struct interval periods_of(const struct activity *activity, size_t column)
{
    struct interval time = ruler_column(activity->ruler, column);
    time.from -= column > 0 ? half_column(activity) : 0;
    time.to -= column + 1 < activity->ruler.columns ? half_column(activity) : 0;
    int64_t first = column ? (time.from - 1) / activity->period + 1 : time.from / activity->period;
    int64_t end = (time.to - 1) / activity->period + 1;
    return (struct interval){MIN(first, end - 1), end};
}

struct interval activity_cell(const struct activity *activity, size_t column, size_t slot)
{
    struct interval periods = periods_of(activity, column);
    struct interval time = {periods.from * activity->period, periods.to * activity->period};
    if (interval_length(periods) > 1)
        return time;
    return ruler_column((struct ruler){time, activity->rules.slots}, slot);
}

/*
 * Where a period is summed: in the first column that shows it. One that was under way before the
 * first column has a spare one after the last, as the next may start in the first column too.
 */
static struct bucket *home_of(const struct activity *activity, int64_t period)
{
    int64_t start = period * activity->period;
    size_t column = start < activity->ruler.time.from
                        ? activity->ruler.columns
                        : ruler_column_at(activity->ruler, start + half_column(activity));
    return &activity->map[column * activity->rules.slots];
}

/* Of a very long interval only some periods are visited, and stand for those between. */
static void add_to_map(struct activity *activity, struct timed_sample timed)
{
    int64_t length = activity->period;
    int64_t first = MAX(timed.time.from, activity->ruler.time.from) / length;
    int64_t last = MIN(timed.time.to, activity->ruler.time.to - 1) / length;
    int64_t step = (last - first) / MOST_MAP_STEPS + 1;
    timed.amount *= (double)step;
    for (int64_t period = first; period <= last; period += step) {
        struct ruler slots = {{period * length, (period + 1) * length}, activity->rules.slots};
        add_to_columns(home_of(activity, period), slots, &timed);
    }
}

/* Gives each column the mean of its periods. Backwards, as they are summed in it or before it. */
static void spread_map(struct activity *activity)
{
    size_t slots = activity->rules.slots;
    for (size_t column = activity->ruler.columns; column-- > 0;) {
        struct interval periods = periods_of(activity, column);
        const struct bucket *first = home_of(activity, periods.from);
        const struct bucket *last = home_of(activity, periods.to - 1);
        double count = (double)(periods.to - periods.from);
        for (size_t slot = 0; slot < slots; slot++) {
            struct bucket sum = first[slot];
            if (last != first)
                sum =
                    (struct bucket){sum.amount + last[slot].amount, sum.marked + last[slot].marked};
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

static bool takes_running(const struct analysis *analysis)
{
    for (struct selected at = {0}; analysis->selection.intervals && timing_next(analysis, &at);) {
        if (timing_state(analysis->profile, at.sample) == STATE_RUNNING)
            return true;
    }
    return false;
}

void activity_build(struct activity *activity, const struct analysis *analysis,
                    struct activity_rules rules)
{
    struct ruler ruler = {timing_whole(&analysis->selection), rules.columns};
    *activity = (struct activity){.rules = rules, .ruler = ruler};
    if (ruler.time.to == 0)
        return;
    activity->running_only = takes_running(analysis);
    activity->all = allocate(rules.columns, sizeof *activity->all);
    if (analysis->comparison && !analysis->selection.one_recording)
        activity->base = allocate(rules.columns, sizeof *activity->base);
    activity->period = rules.slots ? period_for(ruler.time) : 0;
    activity->map = allocate((rules.columns + 1) * rules.slots, sizeof *activity->map);
    for (struct timed_sample timed = {0}; next_timed_sample(activity, analysis, &timed);) {
        activity->has_marks |= timed.marked && !timed.base;
        if (timed.counts)
            add_to_columns(timed.base ? activity->base : activity->all, ruler, &timed);
        if (timed.counts && !timed.base && activity->period)
            add_to_map(activity, timed);
    }
    if (activity->period)
        spread_map(activity);
    if (analysis->selection.block_event)
        heap_fill_levels(activity->all, ruler, analysis, rules.marks, false);
    if (analysis->selection.block_event && activity->base)
        heap_fill_levels(activity->base, ruler, analysis, rules.marks, true);
}

void activity_free(struct activity *activity)
{
    free(activity->all);
    free(activity->base);
    free(activity->map);
    *activity = (struct activity){0};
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
    struct ruler ruler = {whole, count};
    return (struct interval){ruler_column(ruler, first).from, ruler_column(ruler, end).from};
}

/* The weight that bursts are sought in, for each of `count` parts of an interval. */
static double *weigh_parts(const struct activity *activity, const struct analysis *analysis,
                           struct interval interval, size_t count)
{
    struct bucket *buckets = allocate(count, sizeof *buckets);
    for (struct timed_sample timed = {0}; next_timed_sample(activity, analysis, &timed);) {
        if (!timed.base && (activity->has_marks ? timed.marked : timed.counts))
            add_to_columns(buckets, (struct ruler){interval, count}, &timed);
    }
    double *parts = allocate(count, sizeof *parts);
    for (size_t i = 0; i < count; i++)
        parts[i] = buckets[i].amount;
    free(buckets);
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
    struct interval whole = activity->ruler.time;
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
