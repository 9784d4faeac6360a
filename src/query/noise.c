#include "query/noise.h"

#include <math.h>

#include "query/analysis.h"

/* The chance that counting noise alone flags any function of a comparison. */
#define FALSE_ALARM 0.01

/* A flagged change is at least this share of the base total. */
#define LEAST_SHARE 0.005

/* And at least this large relative to the function itself; less where runs show the spread. */
#define LEAST_EFFECT 0.2
#define LEAST_EFFECT_OF_RUNS 0.08
#define MOST_EFFECT 0.7

/* And this many standard errors of the spread between runs, or between functions. */
#define SPREAD_BAR 3.0

enum {
    SOLID_COUNT = 20, /* samples on each side that make a function a witness of the shift */
    LEAST_WITNESSES = 5,
    SOLID_RUNS = 3,
};

/* A function that has enough samples to show how much all changed. */
struct witness {
    double before;
    double after;
    double value;
};

struct witnesses {
    struct witness *items;
    size_t count;
    size_t capacity;
};

static double count_of(struct costs costs, enum side side)
{
    return (double)costs.side[side].samples;
}

static int compare_witnesses(const void *left, const void *right)
{
    return COMPARE(((const struct witness *)left)->value, ((const struct witness *)right)->value);
}

/* The median value. Between the two middle ones, the point nearest to `preferred`. */
static double median(struct witnesses *witnesses, double preferred)
{
    ARRAY_SORT(*witnesses, compare_witnesses);
    return CLAMP(preferred, witnesses->items[(witnesses->count - 1) / 2].value,
                 witnesses->items[witnesses->count / 2].value);
}

/* The ratio of sample counts that equal amounts would give. */
static double even_ratio(const struct analysis *analysis)
{
    struct costs total = analysis_total(analysis);
    if (!total.side[SIDE_MAIN].samples || !total.side[SIDE_BASE].samples)
        total = analysis->whole;
    double before =
        share_of(analysis_amount(analysis, total, SIDE_BASE), count_of(total, SIDE_BASE));
    double after =
        share_of(analysis_amount(analysis, total, SIDE_MAIN), count_of(total, SIDE_MAIN));
    return before > 0 && after > 0 ? before / after : 1;
}

static double counting_variance(const struct witness *witness)
{
    return 1 / witness->before + 1 / witness->after;
}

/* The median ratio, made precise by pooling the functions that agree with it. */
static double common_ratio(struct witnesses *witnesses, double even)
{
    double middle = median(witnesses, log(even));
    double before = 0;
    double after = 0;
    for (size_t i = 0; i < witnesses->count; i++) {
        const struct witness *witness = &witnesses->items[i];
        double reach = log1p(LEAST_EFFECT) / 2 + 2 * sqrt(counting_variance(witness));
        if (fabs(witness->value - middle) <= reach) {
            before += witness->before;
            after += witness->after;
        }
    }
    return before > 0 ? after / before : exp(middle);
}

/* How far functions scatter around the shift beyond what counting explains, as a deviation. */
static double scatter(struct witnesses *witnesses, double ratio)
{
    /* Half of a normal variable's squares lie below this many variances. */
    const double median_square = 0.455;
    for (size_t i = 0; i < witnesses->count; i++) {
        struct witness *witness = &witnesses->items[i];
        witness->value =
            pow(witness->value - log(ratio), 2) / median_square - counting_variance(witness);
    }
    return sqrt(fmax(median(witnesses, 0), 0));
}

static void find_shift(struct noise *noise, const struct analysis *analysis)
{
    struct witnesses witnesses = {0};
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        struct costs self = analysis->functions.list.items[i].self;
        struct witness witness = {count_of(self, SIDE_BASE), count_of(self, SIDE_MAIN), 0};
        if (witness.before < SOLID_COUNT || witness.after < SOLID_COUNT)
            continue;
        witness.value = log(witness.after / witness.before);
        ARRAY_PUSH(witnesses, witness);
    }
    double even = even_ratio(analysis);
    /* One function alone cannot show that a change is shared. Nor do ranges of one run drift. */
    bool shared = witnesses.count > 1 && !analysis->selection.one_recording;
    noise->count_ratio = shared ? common_ratio(&witnesses, even) : even;
    noise->shift = noise->count_ratio / even;
    if (shared && witnesses.count >= LEAST_WITNESSES) {
        double effect = expm1(SPREAD_BAR * scatter(&witnesses, noise->count_ratio));
        noise->least_effect = CLAMP(effect, noise->least_effect, MOST_EFFECT);
    }
    ARRAY_FREE(witnesses);
}

/* The deviation that a normal variable passes, either way, with this chance. */
static double normal_bar(double chance)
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

/* Repeated runs */

struct moments {
    double sum;
    double squares;
};

static void add_moment(struct moments *moments, double value)
{
    moments->sum += value;
    moments->squares += value * value;
}

static double variance_of_mean(struct moments moments, double runs)
{
    return runs < 2
               ? 0
               : fmax(moments.squares - moments.sum * moments.sum / runs, 0) / (runs * (runs - 1));
}

/* Adds one input's share of each function to `shares`, and returns its number of samples. */
static double add_run(struct moments (*shares)[MEASURES], const struct analysis *analysis,
                      uint32_t input, enum side side)
{
    const struct profile *profile = analysis->profile;
    struct calltree run = {.nodes = analysis->tree.nodes,
                           .frames = analysis->tree.frames}; /* borrowed */
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        uint32_t node = profile->series.items[sample->series].input == input
                            ? analysis_node_of(analysis, sample, side)
                            : NO_ID;
        if (node != NO_ID)
            calltree_charge(&run, node, SIDE_MAIN,
                            (struct cost){.weight = analysis_cost_of(analysis, sample).samples});
    }
    calltree_sum(&run);
    struct functions functions;
    functions_build(&functions, &run, analysis_frames(analysis));
    double total = (double)calltree_total(&run, ROOT_STACK).side[SIDE_MAIN].weight;
    for (size_t i = 0; i < functions.list.count; i++) {
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            struct costs costs = function_costs(&functions.list.items[i], measure);
            add_moment(&shares[i][measure], share_of((double)costs.side[SIDE_MAIN].weight, total));
        }
    }
    functions_free(&functions);
    free(run.weight[SIDE_MAIN]);
    return total;
}

/* Adds one side's variances to `run_error`, and returns that of its total; all in shares of the
 * base. */
static double add_side_variances(struct noise *noise, const struct analysis *analysis,
                                 enum side side)
{
    size_t count = analysis->functions.list.count;
    double runs = analysis->selection.runs[side];
    struct moments(*shares)[MEASURES] = allocate(count, sizeof *shares);
    struct moments totals = {0};
    for (uint32_t input = 0; input < analysis->profile->inputs.count; input++) {
        if (selection_uses(&analysis->selection, analysis->profile, input, side))
            add_moment(&totals, add_run(shares, analysis, input, side));
    }
    double size = share_of(analysis_amount(analysis, analysis_total(analysis), side),
                           analysis_base(analysis));
    for (size_t i = 0; i < count; i++) {
        for (enum measure measure = 0; measure < MEASURES; measure++)
            noise->run_error[i][measure] +=
                variance_of_mean(shares[i][measure], runs) * size * size;
    }
    free(shares);
    return variance_of_mean(totals, runs) * pow(share_of(size * runs, totals.sum), 2);
}

/* Returns the standard error of the change in the total. */
static double measure_runs(struct noise *noise, const struct analysis *analysis)
{
    size_t count = analysis->functions.list.count;
    noise->run_error = allocate(count, sizeof *noise->run_error);
    double variance = add_side_variances(noise, analysis, SIDE_MAIN) +
                      add_side_variances(noise, analysis, SIDE_BASE);
    for (size_t i = 0; i < count; i++) {
        for (enum measure measure = 0; measure < MEASURES; measure++)
            noise->run_error[i][measure] = sqrt(noise->run_error[i][measure]);
    }
    return sqrt(variance);
}

void noise_build(struct noise *noise, const struct analysis *analysis)
{
    *noise = (struct noise){.count_ratio = 1, .shift = 1, .total = VERDICT_UNKNOWN};
    if (!analysis->counted)
        return;
    const uint32_t *runs = analysis->selection.runs;
    bool solid = MIN(runs[SIDE_MAIN], runs[SIDE_BASE]) >= SOLID_RUNS;
    noise->least_effect = solid ? LEAST_EFFECT_OF_RUNS : LEAST_EFFECT;
    noise->bar =
        normal_bar(FALSE_ALARM / (double)MAX(MEASURES * analysis->functions.list.count, 1));
    find_shift(noise, analysis);

    double total_error =
        runs[SIDE_MAIN] > 1 || runs[SIDE_BASE] > 1 ? measure_runs(noise, analysis) : 0;
    struct costs total = analysis_total(analysis);
    double change = analysis_change(analysis, total);
    bool real = fabs(deviations(total, even_ratio(analysis))) >= normal_bar(FALSE_ALARM) &&
                fabs(change) >= fmax(LEAST_SHARE, SPREAD_BAR * total_error);
    noise->total = VERDICT_NOISE;
    if (real)
        noise->total = change > 0 ? VERDICT_GREW : VERDICT_SHRANK;
}

void noise_free(struct noise *noise)
{
    free(noise->run_error);
    *noise = (struct noise){0};
}

/* Verdicts */

static enum verdict verdict_of_change(struct costs costs, bool grew)
{
    if (grew)
        return costs.side[SIDE_BASE].weight ? VERDICT_GREW : VERDICT_NEW;
    return costs.side[SIDE_MAIN].weight ? VERDICT_SHRANK : VERDICT_GONE;
}

enum verdict noise_judge(const struct analysis *analysis, struct costs costs,
                         const struct function *function, enum measure measure)
{
    const struct noise *noise = &analysis->noise;
    if (!analysis->counted)
        return VERDICT_UNKNOWN;
    double expected = analysis_amount(analysis, costs, SIDE_BASE) * noise->shift;
    double after = analysis_amount(analysis, costs, SIDE_MAIN);
    double excess = share_of(after - expected, analysis_base(analysis));
    double least = LEAST_SHARE;
    if (function && noise->run_error)
        least =
            fmax(least,
                 SPREAD_BAR * noise->run_error[function - analysis->functions.list.items][measure]);
    if (fabs(excess) < least ||
        fmax(after, expected) < fmin(after, expected) * (1 + noise->least_effect))
        return VERDICT_NOISE;
    /* What merely grew less than all the rest is not said to have shrunk. */
    bool grew = excess > 0;
    if (deviations(costs, noise->count_ratio) * (grew ? 1 : -1) < noise->bar ||
        analysis_change(analysis, costs) * (grew ? 1 : -1) < LEAST_SHARE)
        return VERDICT_NOISE;
    return verdict_of_change(costs, grew);
}

static bool is_growth(enum verdict verdict)
{
    return verdict == VERDICT_GREW || verdict == VERDICT_NEW;
}

enum verdict noise_judge_function(const struct analysis *analysis, const struct function *function,
                                  enum measure measure)
{
    bool one_sided =
        !function->total.side[SIDE_MAIN].weight || !function->total.side[SIDE_BASE].weight;
    measure = one_sided ? MEASURE_TOTAL : measure;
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
        return measure == MEASURE_TOTAL || !analysis->counted ? analysis->noise.total
                                                              : VERDICT_NOISE;
    enum verdict verdict = noise_judge(analysis, costs, function, measure);
    if (verdict != VERDICT_NOISE || !function)
        return verdict;
    enum verdict whole = noise_judge_function(analysis, function, measure);
    double after = analysis_amount(analysis, costs, SIDE_MAIN);
    double before = analysis_amount(analysis, costs, SIDE_BASE);
    double expected = before * analysis->noise.shift;
    double effect = 1 + analysis->noise.least_effect;
    bool follows = is_growth(whole) ? after > fmax(before, expected * effect)
                                    : after < fmin(before, expected / effect);
    return whole != VERDICT_NOISE && follows ? verdict_of_change(costs, is_growth(whole))
                                             : VERDICT_NOISE;
}

bool noise_is_notable(const struct analysis *analysis, struct costs costs, enum verdict verdict)
{
    if (verdict == VERDICT_UNKNOWN)
        return fabs(analysis_change(analysis, costs)) >= LEAST_SHARE;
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
