#include "query/compare/noise.h"

#include <math.h>

#include "query/compare/runs.h"
#include "query/compare/shift.h"

/* The chance that counting noise alone flags any function of a comparison. */
#define FALSE_ALARM 0.01

/*
 * A flagged change is at least this share of the base total. Between two runs of one program,
 * page faults and short periodic work come and go by more than the smaller share, so that one is
 * for what is new or gone, and for where repeated runs show the spread.
 */
#define LEAST_SHARE 0.005
#define LEAST_SHARE_OF_ONE_RUN 0.01

/* And at least this large relative to the function itself. */
#define LEAST_EFFECT 0.08
#define LEAST_EFFECT_OF_ONE_RUN 0.15
#define LEAST_EFFECT_APART 0.6

/* And this many deviations of the spread between runs, and between functions. */
#define SPREAD_THRESHOLD 3.0

/* The runs on each side that are enough to show the spread. */
#define SOLID_RUNS 3

/*
 * The samples of a side. Intervals differ in length, so they count as so many equal ones as would
 * vary as much; one long wait among short ones is then little more than one.
 */
static double count_of(struct costs costs, enum side side)
{
    double squares = costs.side[SIDE_MAIN].squares + costs.side[SIDE_BASE].squares;
    double weight = (double)costs.side[SIDE_MAIN].weight + (double)costs.side[SIDE_BASE].weight;
    double samples = (double)costs.side[SIDE_MAIN].samples + (double)costs.side[SIDE_BASE].samples;
    if (squares <= 0 || weight == 0)
        return (double)costs.side[side].samples;
    return (double)costs.side[side].weight / weight *
           fmin(weight * weight / squares, fmax(samples, 1));
}

static bool has_solid_runs(const struct selection *selection)
{
    const uint32_t *runs = selection->runs;
    return MIN(runs[SIDE_MAIN], runs[SIDE_BASE]) >= SOLID_RUNS;
}

/* The ratio of sample counts that equal amounts would give. */
static double even_ratio(const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    if (!total.side[SIDE_MAIN].samples || !total.side[SIDE_BASE].samples)
        total = analysis->ledger.whole;
    double before =
        share_of(analysis_amount(analysis, total, SIDE_BASE), count_of(total, SIDE_BASE));
    double after =
        share_of(analysis_amount(analysis, total, SIDE_MAIN), count_of(total, SIDE_MAIN));
    return before > 0 && after > 0 ? before / after : 1;
}

/* The deviation that a normal variable passes, either way, with this chance. */
static double normal_threshold(double chance)
{
    double low = 0;
    double high = 10;
    while (high - low > 1e-3) {
        double middle = (low + high) / 2;
        *(erfc(middle / sqrt(2)) > chance ? &low : &high) = middle;
    }
    return high;
}

/* How many deviations the split of the samples is from `ratio`; positive for growth. */
static double deviations(struct costs costs, double ratio)
{
    double before = count_of(costs, SIDE_BASE);
    double after = count_of(costs, SIDE_MAIN);
    double expected_before = (before + after) / (1 + ratio);
    double expected_after = before + after - expected_before;
    /* The likelihood ratio of a binomial split, which stays honest for small counts. */
    double deviance = (before > 0 ? before * log(before / expected_before) : 0) +
                      (after > 0 ? after * log(after / expected_after) : 0);
    return copysign(sqrt(2 * fmax(deviance, 0)), after - expected_after);
}

/* Returns the standard error of the change in the total; 0 if there are no repeated runs. */
static double measure_runs(struct noise *noise, const struct analysis *analysis)
{
    const uint32_t *runs = analysis->selection.runs;
    if (runs[SIDE_MAIN] < 2 && runs[SIDE_BASE] < 2)
        return 0;
    noise->run_variance = allocate(analysis->functions.list.count, sizeof *noise->run_variance);
    return sqrt(runs_measure(noise->run_variance, analysis));
}

static enum verdict judge_total(const struct analysis *analysis, double error)
{
    struct costs total = costs_without_interrupts(analysis_total(analysis));
    double change = analysis_change(analysis, total);
    if (fabs(deviations(total, even_ratio(analysis))) < normal_threshold(FALSE_ALARM) ||
        fabs(change) < fmax(LEAST_SHARE, SPREAD_THRESHOLD * error))
        return VERDICT_NOISE;
    return change > 0 ? VERDICT_GREW : VERDICT_SHRANK;
}

void noise_build(struct noise *noise, const struct analysis *analysis)
{
    *noise = (struct noise){.count_ratio = 1, .shift = 1, .total = VERDICT_UNKNOWN};
    if (!analysis->scale.counted)
        return;
    double even = even_ratio(analysis);
    struct shift shift = shift_find(analysis, even);
    noise->count_ratio = shift.count_ratio;
    noise->shift = shift.count_ratio / even;
    noise->scatter = shift.scatter;
    noise->least_effect =
        has_solid_runs(&analysis->selection) ? LEAST_EFFECT : LEAST_EFFECT_OF_ONE_RUN;
    noise->threshold =
        normal_threshold(FALSE_ALARM / (double)MAX(MEASURES * analysis->functions.list.count, 1));
    if (!has_solid_runs(&analysis->selection) && !analysis->selection.one_recording)
        noise->drifts_apart = shift_mark_kernel_work(analysis);
    noise->total = judge_total(analysis, measure_runs(noise, analysis));
}

/* Verdicts */

static enum verdict verdict_of_change(struct costs costs, bool grew)
{
    costs = costs_without_interrupts(costs);
    if (grew)
        return costs.side[SIDE_BASE].weight ? VERDICT_GREW : VERDICT_NEW;
    return costs.side[SIDE_MAIN].weight ? VERDICT_SHRANK : VERDICT_GONE;
}

/* The smallest change beyond the shift that is flagged, as a share of the base. */
static double least_share(const struct analysis *analysis, struct costs costs,
                          const struct function *function, enum measure measure)
{
    double least = costs_are_one_sided(costs) || has_solid_runs(&analysis->selection)
                       ? LEAST_SHARE
                       : LEAST_SHARE_OF_ONE_RUN;
    if (!function || !analysis->comparison->noise.run_variance)
        return least;
    ptrdiff_t index = function - analysis->functions.list.items;
    return fmax(least,
                SPREAD_THRESHOLD * sqrt(analysis->comparison->noise.run_variance[index][measure]));
}

/* The smallest factor beyond the shift that is flagged. */
static double least_factor(const struct analysis *analysis, const struct function *function)
{
    const struct noise *noise = &analysis->comparison->noise;
    bool apart = function && noise->drifts_apart &&
                 noise->drifts_apart[function - analysis->functions.list.items];
    return 1 + (apart ? LEAST_EFFECT_APART : noise->least_effect);
}

/* The deviations of counting noise that `costs` must show, once the scatter is added to it. */
static double threshold_for(const struct noise *noise, struct costs costs)
{
    double ratio = noise->count_ratio;
    double samples = count_of(costs, SIDE_BASE) + count_of(costs, SIDE_MAIN);
    double precision = sqrt(samples * ratio) / (1 + ratio); /* of the log of the counts' ratio */
    return hypot(noise->threshold, SPREAD_THRESHOLD * noise->scatter * precision);
}

enum verdict noise_judge(const struct analysis *analysis, struct costs costs,
                         const struct function *function, enum measure measure)
{
    const struct noise *noise = &analysis->comparison->noise;
    bool any = costs_any(costs);
    costs = costs_without_interrupts(costs);
    if (!analysis->scale.counted)
        return any && !costs_any(costs) ? VERDICT_NOISE : VERDICT_UNKNOWN;
    double expected = analysis_amount(analysis, costs, SIDE_BASE) * noise->shift;
    double after = analysis_amount(analysis, costs, SIDE_MAIN);
    double excess = share_of(after - expected, analysis_base(analysis));
    if (fabs(excess) < least_share(analysis, costs, function, measure) ||
        fmax(after, expected) < fmin(after, expected) * least_factor(analysis, function))
        return VERDICT_NOISE;
    /* What merely grew less than all the rest is not said to have shrunk. */
    double sign = excess > 0 ? 1 : -1;
    if (sign * deviations(costs, noise->count_ratio) < threshold_for(noise, costs) ||
        sign * analysis_change(analysis, costs) < LEAST_SHARE)
        return VERDICT_NOISE;
    return verdict_of_change(costs, excess > 0);
}

static bool is_growth(enum verdict verdict)
{
    return verdict == VERDICT_GREW || verdict == VERDICT_NEW;
}

static bool is_unproven(const struct analysis *analysis, const struct function *function)
{
    return function && analysis->scale.counted && analysis_cause(analysis, function)->unproven;
}

enum verdict noise_judge_function(const struct analysis *analysis, const struct function *function,
                                  enum measure measure)
{
    if (is_unproven(analysis, function))
        return VERDICT_NOISE;
    if (costs_are_one_sided(function->total) || analysis_cause(analysis, function)->whole)
        measure = MEASURE_TOTAL;
    enum verdict verdict =
        noise_judge(analysis, function_costs(function, measure), function, measure);
    if (verdict == VERDICT_NOISE || verdict == VERDICT_UNKNOWN)
        return verdict;
    return verdict_of_change(function->total, is_growth(verdict));
}

enum verdict noise_judge_frame(const struct analysis *analysis, struct costs costs, uint32_t name,
                               enum measure measure)
{
    const struct function *function = functions_find(&analysis->functions, name);
    if (name == ROOT_NAME)
        return measure == MEASURE_TOTAL || !analysis->scale.counted
                   ? analysis->comparison->noise.total
                   : VERDICT_NOISE;
    if (is_unproven(analysis, function))
        return VERDICT_NOISE;
    enum verdict verdict = noise_judge(analysis, costs, function, measure);
    if (verdict != VERDICT_NOISE || !function || !analysis->scale.counted)
        return verdict;
    costs = costs_without_interrupts(costs);
    enum verdict whole = noise_judge_function(analysis, function, measure);
    double after = analysis_amount(analysis, costs, SIDE_MAIN);
    double before = analysis_amount(analysis, costs, SIDE_BASE);
    double expected = before * analysis->comparison->noise.shift;
    double effect = least_factor(analysis, function);
    bool follows = is_growth(whole) ? after > fmax(before, expected * effect)
                                    : after < fmin(before, expected / effect);
    return whole != VERDICT_NOISE && follows ? verdict_of_change(costs, is_growth(whole))
                                             : VERDICT_NOISE;
}

bool noise_is_notable(const struct analysis *analysis, struct costs costs, enum verdict verdict)
{
    if (verdict == VERDICT_UNKNOWN)
        return fabs(analysis_change(analysis, costs_without_interrupts(costs))) >= LEAST_SHARE;
    return verdict != VERDICT_NOISE;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_NOISE] = "noise", [VERDICT_GREW] = "grew", [VERDICT_SHRANK] = "shrank",
        [VERDICT_NEW] = "new",     [VERDICT_GONE] = "gone", [VERDICT_UNKNOWN] = "unknown",
    };
    return names[verdict];
}
