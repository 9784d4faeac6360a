#include "query/compare/noise.h"

#include <math.h>

#include "base/statistics.h"
#include "query/compare/runs.h"
#include "query/compare/shift.h"
#include "query/compare/usage.h"

/* Runs that are not in pairs need a larger chance of a false verdict to find anything. */
#define FALSE_ALARM_OF_RUNS 0.02

/* Each level of callers tests the same samples again, so it gets only this part of those. */
#define CALLERS_PART 0.25

/*
 * The allowances for what single runs cannot measure: the largest factor by which a machine slows
 * a program, in all its functions or by interrupts, and the bounds of the deviation of the log of
 * each function's own factor.
 */
#define MOST_DRIFT 1.4
#define LEAST_OWN_DRIFT 0.04
#define MOST_OWN_DRIFT 0.15

/*
 * Between two runs of one program, page faults and short periodic work come and go by more than
 * LEAST_SHARE, so that is only for what is new or gone, and for where runs have shown the spread.
 */
#define LEAST_SHARE_OF_ONE_RUN 0.01

/* A timer that stalls leaves many periods unsampled at once, up to this share of a run. */
#define MOST_STALLED 0.1

/* Counts prove nothing within this many standard errors of repeated runs. */
#define WITHIN_SPREAD 3.0

/*
 * The samples of a side. Intervals differ in length, so they count as so many equal ones as would
 * vary as much; one long wait among short ones is then little more than one.
 */
static double count_of(const struct analysis *analysis, struct costs costs, enum side side)
{
    double squares = costs.side[SIDE_MAIN].squares + costs.side[SIDE_BASE].squares;
    double weight = (double)costs.side[SIDE_MAIN].weight + (double)costs.side[SIDE_BASE].weight;
    double samples = (double)costs.side[SIDE_MAIN].samples + (double)costs.side[SIDE_BASE].samples;
    if (squares <= 0 || weight == 0)
        return (double)costs.side[side].samples;
    /* One large block is as certain as many small ones. */
    double most = analysis->selection.block_event ? HUGE_VAL : fmax(samples, 1);
    return (double)costs.side[side].weight / weight * fmin(weight * weight / squares, most);
}

/* The ratio of sample counts that equal amounts would give. */
static double even_ratio(const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    if (!total.side[SIDE_MAIN].samples || !total.side[SIDE_BASE].samples)
        total = analysis->ledger.whole;
    double before =
        share_of(analysis_amount(analysis, total, SIDE_BASE), count_of(analysis, total, SIDE_BASE));
    double after =
        share_of(analysis_amount(analysis, total, SIDE_MAIN), count_of(analysis, total, SIDE_MAIN));
    return before > 0 && after > 0 ? before / after : 1;
}

/* How many deviations the split of the samples is from `ratio`; positive for growth. */
static double deviations(const struct analysis *analysis, struct costs costs, double ratio)
{
    double before = count_of(analysis, costs, SIDE_BASE);
    double after = count_of(analysis, costs, SIDE_MAIN);
    double expected_before = (before + after) / (1 + ratio);
    double expected_after = before + after - expected_before;
    /* The likelihood ratio of a binomial split, which stays honest for small counts. */
    double deviance = (before > 0 ? before * log(before / expected_before) : 0) +
                      (after > 0 ? after * log(after / expected_after) : 0);
    return copysign(sqrt(2 * fmax(deviance, 0)), after - expected_after);
}

/* The standard error of the log of the counts' ratio, if it is `ratio` in truth. */
static double counting_error(const struct analysis *analysis, struct costs costs, double ratio)
{
    return (1 + ratio) /
           sqrt((count_of(analysis, costs, SIDE_BASE) + count_of(analysis, costs, SIDE_MAIN)) *
                ratio);
}

/* That of a change, from runs, as a share of the base. */
static double error_of_runs(const struct analysis *analysis, struct costs costs,
                            struct variation variation)
{
    return variation_error(runs_allow_for_sampling(analysis, costs, variation)) /
           analysis_base(analysis);
}

static bool is_paired(const struct spread *spread)
{
    return spread->design.is_paired && spread->freedom > 0;
}

static double false_alarm_of_runs(const struct spread *spread)
{
    return is_paired(spread) ? FALSE_ALARM : FALSE_ALARM_OF_RUNS;
}

/* The total */

/* The smallest change of some part of the total that is told from noise, as a share of the base. */
static double least_change(const struct analysis *analysis, struct costs costs,
                           struct variation variation, double allowance)
{
    const struct noise *noise = &analysis->comparison->noise;
    double size = share_of(analysis_size(analysis, costs) / 2, analysis_base(analysis));
    double counting = tail_threshold(FALSE_ALARM, KNOWN_VARIANCE) * size *
                      counting_error(analysis, costs, noise->count_ratio);
    if (noise->spread.freedom == 0)
        return fmax(counting, allowance);
    double error = error_of_runs(analysis, costs, variation);
    double least =
        tail_threshold(false_alarm_of_runs(&noise->spread), noise->spread.freedom) * error;
    /* Two or three runs leave the spread so uncertain that no change would pass. */
    if (!is_paired(&noise->spread))
        least = fmin(least, fmax(fmax(counting, MOST_DRIFT - 1), WITHIN_SPREAD * error));
    return fmax(least, LEAST_SHARE);
}

static void judge_totals(struct noise *noise, const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    double change = analysis_change(analysis, total);
    noise->total = VERDICT_NOISE;
    if (!costs_any(total))
        return;
    noise->detectable = least_change(analysis, total, noise->spread.total, LEAST_SHARE);
    if (fabs(change) >= noise->detectable)
        noise->total = change > 0 ? VERDICT_GREW : VERDICT_SHRANK;

    struct costs interrupts = costs_of_interrupts(total);
    noise->interrupts_changed =
        costs_any(interrupts) &&
        fabs(analysis_change(analysis, interrupts)) >=
            least_change(analysis, interrupts, noise->spread.interrupts, MOST_DRIFT - 1);
}

/* Where the samples are all of the CPU time, the kernel's count of it has the last word. */
static void judge_usage(struct noise *noise, const struct analysis *analysis)
{
    const struct selection *selection = &analysis->selection;
    for (enum usage usage = 0; usage < USAGES; usage++) {
        struct run_values before = usage_list(selection, usage, SIDE_BASE);
        struct run_values after = usage_list(selection, usage, SIDE_MAIN);
        struct estimate *estimate = &noise->usage[usage];
        *estimate = usage_compare(before, after, FALSE_ALARM);
        if (estimate_has_moved(*estimate) &&
            fabs(estimate->after - estimate->before) < estimate->before * LEAST_SHARE)
            estimate->verdict = VERDICT_NOISE;
        ARRAY_FREE(before);
        ARRAY_FREE(after);
    }
    struct estimate cpu = noise->usage[USAGE_CPU];
    noise->is_of_whole_runs =
        cpu.before > 0 && analysis->scale.normalization == NORMALIZE_NONE &&
        (selection->quantity == QUANTITY_CPU_TIME || selection->quantity == QUANTITY_WALL) &&
        analysis_share(analysis, analysis->ledger.whole) == 1;
    if (noise->spread.freedom == 0) {
        noise->total = VERDICT_NOISE;
        noise->detectable = NAN;
    } else if (noise->is_of_whole_runs && selection->quantity == QUANTITY_CPU_TIME) {
        noise->total = cpu.verdict;
        noise->detectable = fmax(cpu.margin / cpu.before, LEAST_SHARE);
    }
}

/* Interrupts show that the machine had other work, which also takes caches and cores. */
static double own_drift(const struct analysis *analysis)
{
    double share = 0;
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        struct cost whole = analysis->ledger.whole.side[side];
        share = fmax(share, share_of((double)whole.interrupts, (double)whole.weight));
    }
    return fmin(LEAST_OWN_DRIFT + share, MOST_OWN_DRIFT);
}

void noise_build(struct noise *noise, const struct analysis *analysis)
{
    const struct selection *selection = &analysis->selection;
    *noise = (struct noise){
        .count_ratio = 1, .shift = 1, .drift = 1, .detectable = NAN, .total = VERDICT_UNKNOWN};
    if (!analysis->scale.counted) {
        struct costs interrupts = costs_of_interrupts(analysis_total(analysis));
        noise->interrupts_changed = fabs(analysis_change(analysis, interrupts)) >= MOST_DRIFT - 1;
        return;
    }
    noise->count_ratio = even_ratio(analysis);
    /* Ranges of one recording differ in what the program did, and only work shares a shift. */
    if (!selection->one_recording && !selection->intervals && !selection->block_event)
        noise->shift = shift_find(&analysis->functions, noise->count_ratio);
    noise->drift = fabs(log(noise->shift)) <= log(MOST_DRIFT) ? noise->shift : 1;
    noise->own_drift = own_drift(analysis);
    runs_measure_totals(&noise->spread, analysis);
    judge_totals(noise, analysis);
    if (noise->spread.design.is_paired)
        judge_usage(noise, analysis);
    runs_measure_functions(&noise->spread, analysis, noise->interrupts_changed);
}

/* Functions */

struct costs noise_split_interrupts(const struct analysis *analysis, struct costs costs)
{
    struct costs own = costs_without_interrupts(costs);
    return costs_any(own) || !analysis->comparison->noise.interrupts_changed
               ? own
               : costs_of_interrupts(costs);
}

static enum verdict verdict_of_change(struct costs costs, bool grew)
{
    if (grew)
        return costs.side[SIDE_BASE].weight ? VERDICT_GREW : VERDICT_NEW;
    return costs.side[SIDE_MAIN].weight ? VERDICT_SHRANK : VERDICT_GONE;
}

/* Whether the counts show a change beyond the allowance for drift. */
static bool counts_differ(const struct analysis *analysis, struct costs costs, double chance)
{
    const struct noise *noise = &analysis->comparison->noise;
    double before = analysis_amount(analysis, costs, SIDE_BASE);
    double after = analysis_amount(analysis, costs, SIDE_MAIN);
    /* Drift excuses a change in its own direction, and never makes one in the other. */
    double excused = after > before ? fmax(noise->drift, 1) : fmin(noise->drift, 1);
    double sign = after > before ? 1 : -1;
    if (sign * (after - before * excused) <
        analysis_base(analysis) *
            (costs_are_one_sided(costs) ? LEAST_SHARE : LEAST_SHARE_OF_ONE_RUN))
        return false;
    double ratio = noise->count_ratio * excused;
    double excess = sign * deviations(analysis, costs, ratio) /
                    hypot(1, noise->own_drift / counting_error(analysis, costs, ratio));
    return excess > 0 && tail_chance(excess, KNOWN_VARIANCE) < chance;
}

/* The functions divide the chance of a false verdict among them by their size. */
static double part_of_chance(const struct analysis *analysis, struct costs costs,
                             const struct function *function, enum measure measure)
{
    bool is_caller =
        function && measure == MEASURE_TOTAL &&
        analysis_size(analysis, function->self) < analysis_size(analysis, function->total) / 2;
    /* A wait counts for the user's function, which is then no mere caller. */
    if (is_caller && selection_has_waits(&analysis->selection))
        is_caller = analysis_owner(analysis, function->frame) != OWNER_USER;
    return analysis_share(analysis, costs) * (is_caller ? CALLERS_PART : 1);
}

/* `variation` is NULL if runs do not tell it. Counts show no change below the share `excused`. */
static enum verdict judge(const struct analysis *analysis, struct costs whole,
                          const struct variation *variation, double part, double excused)
{
    const struct spread *spread = &analysis->comparison->noise.spread;
    struct costs costs = noise_judged_part(analysis, whole);
    if (!analysis->scale.counted)
        return costs_any(whole) && !costs_any(costs) ? VERDICT_NOISE : VERDICT_UNKNOWN;
    double change = analysis_change(analysis, costs);
    if (fabs(change) < LEAST_SHARE || (spread->design.is_paired && spread->freedom == 0))
        return VERDICT_NOISE;
    bool differs = fabs(change) >= excused && counts_differ(analysis, costs, FALSE_ALARM * part);
    if (variation) {
        double errors = fabs(change) / error_of_runs(analysis, costs, *variation);
        differs = tail_chance(errors, spread->freedom) < false_alarm_of_runs(spread) * part ||
                  (differs && errors >= WITHIN_SPREAD && !is_paired(spread));
    }
    return differs ? verdict_of_change(costs, change > 0) : VERDICT_NOISE;
}

static struct estimate estimate(const struct analysis *analysis, struct costs costs,
                                const struct variation *variation, double part)
{
    const struct spread *spread = &analysis->comparison->noise.spread;
    costs = noise_judged_part(analysis, costs);
    double before = analysis_amount(analysis, costs, SIDE_BASE);
    double after = analysis_amount(analysis, costs, SIDE_MAIN);
    if (!variation || part == 0)
        return estimate_of_one_run(before, after);
    return estimate_of(before, after, runs_allow_for_sampling(analysis, costs, *variation),
                       tail_threshold(false_alarm_of_runs(spread) * part, spread->freedom));
}

static const struct variation *variation_in(const struct analysis *analysis,
                                            const struct function *function, enum measure measure)
{
    const struct spread *spread = &analysis->comparison->noise.spread;
    return function && spread->functions
               ? &spread->functions[function - analysis->functions.list.items][measure]
               : NULL;
}

enum verdict noise_judge(const struct analysis *analysis, struct costs costs,
                         const struct function *function, enum measure measure)
{
    bool is_unsampled =
        function && frames_has(analysis_frames(analysis), function->frame, FRAME_UNSAMPLED);
    return judge(analysis, costs, variation_in(analysis, function, measure),
                 part_of_chance(analysis, noise_judged_part(analysis, costs), function, measure),
                 is_unsampled ? MOST_STALLED : 0);
}

struct estimate noise_estimate_total(const struct analysis *analysis)
{
    const struct noise *noise = &analysis->comparison->noise;
    struct costs total = analysis_total(analysis);
    struct estimate result = estimate_of_one_run(analysis_amount(analysis, total, SIDE_BASE),
                                                 analysis_amount(analysis, total, SIDE_MAIN));
    if (noise->spread.freedom)
        result =
            estimate_of(result.before, result.after,
                        runs_allow_for_sampling(analysis, total, noise->spread.total),
                        tail_threshold(false_alarm_of_runs(&noise->spread), noise->spread.freedom));
    result.verdict = noise->total;
    return result;
}

struct estimate noise_estimate_function(const struct analysis *analysis,
                                        const struct function *function, enum measure measure)
{
    struct costs costs = noise_judged_part(analysis, function_costs(function, measure));
    struct estimate result = estimate(analysis, costs, variation_in(analysis, function, measure),
                                      part_of_chance(analysis, costs, function, measure));
    result.verdict = noise_judge_function(analysis, function, measure);
    return result;
}

struct estimate noise_estimate_line(const struct analysis *analysis, struct costs costs,
                                    const struct variation *variation)
{
    double part = analysis_share(analysis, noise_judged_part(analysis, costs));
    variation = analysis->comparison->noise.spread.freedom ? variation : NULL;
    struct estimate result = estimate(analysis, costs, variation, part);
    result.verdict = judge(analysis, costs, variation, part, 0);
    return result;
}

static bool is_growth(enum verdict verdict)
{
    return verdict == VERDICT_GREW || verdict == VERDICT_NEW;
}

static bool is_unproven(const struct analysis *analysis, const struct function *function)
{
    return function && analysis->scale.counted && analysis_cause(analysis, function)->unproven;
}

static enum measure measure_for(const struct analysis *analysis, const struct function *function,
                                enum measure measure)
{
    bool whole = costs_are_one_sided(noise_judged_part(analysis, function->total)) ||
                 analysis_cause(analysis, function)->whole;
    return whole ? MEASURE_TOTAL : measure;
}

enum verdict noise_judge_function(const struct analysis *analysis, const struct function *function,
                                  enum measure measure)
{
    if (is_unproven(analysis, function))
        return VERDICT_NOISE;
    measure = measure_for(analysis, function, measure);
    enum verdict verdict =
        noise_judge(analysis, function_costs(function, measure), function, measure);
    if (verdict == VERDICT_NOISE || verdict == VERDICT_UNKNOWN)
        return verdict;
    return verdict_of_change(noise_judged_part(analysis, function->total), is_growth(verdict));
}

bool noise_is_only_in_the_path(const struct analysis *analysis, const struct function *function,
                               enum measure measure)
{
    return analysis->comparison->is_named_apart && function &&
           !noise_is_notable(analysis, function_costs(function, measure),
                             noise_judge_function(analysis, function, measure));
}

/* From -1 for what is gone to 1 for what is new. */
static double relative_change(const struct analysis *analysis, struct costs costs)
{
    costs = noise_judged_part(analysis, costs);
    return share_of(analysis_change(analysis, costs) * analysis_base(analysis),
                    analysis_size(analysis, costs));
}

enum verdict noise_judge_frame(const struct analysis *analysis, struct costs costs, uint32_t name,
                               enum measure measure)
{
    const struct function *function = functions_find(&analysis->functions, name);
    if (name == ROOT_NAME)
        return measure == MEASURE_TOTAL || !analysis->scale.counted
                   ? analysis->comparison->noise.total
                   : VERDICT_NOISE;
    if (is_unproven(analysis, function) || noise_is_only_in_the_path(analysis, function, measure))
        return VERDICT_NOISE;
    enum verdict verdict = noise_judge(analysis, costs, function, measure);
    if (verdict != VERDICT_NOISE || !function || !analysis->scale.counted ||
        noise_judge_function(analysis, function, measure) == VERDICT_NOISE)
        return verdict;
    double whole = relative_change(
        analysis, function_costs(function, measure_for(analysis, function, measure)));
    return relative_change(analysis, costs) / whole >= 0.5
               ? verdict_of_change(noise_judged_part(analysis, costs), whole > 0)
               : VERDICT_NOISE;
}

bool noise_is_notable(const struct analysis *analysis, struct costs costs, enum verdict verdict)
{
    if (verdict == VERDICT_UNKNOWN)
        return fabs(analysis_change(analysis, noise_judged_part(analysis, costs))) >= LEAST_SHARE;
    return verdict != VERDICT_NOISE;
}

bool noise_total_is_notable(const struct analysis *analysis)
{
    if (analysis->comparison->noise.total == VERDICT_UNKNOWN)
        return fabs(analysis_change(analysis, analysis_total(analysis))) >= LEAST_SHARE;
    return analysis->comparison->noise.total != VERDICT_NOISE;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_NOISE] = "noise", [VERDICT_GREW] = "grew", [VERDICT_SHRANK] = "shrank",
        [VERDICT_NEW] = "new",     [VERDICT_GONE] = "gone", [VERDICT_UNKNOWN] = "unknown",
    };
    return names[verdict];
}
