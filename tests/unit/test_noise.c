/* Verdicts on seeded simulations of pairs of recordings. Run it alone to see the rates. */
#include <math.h>

#include "base/statistics.h"
#include "query/analyse.h"
#include "query/compare/noise.h"
#include "query/compare/settling.h"
#include "query/compare/usage.h"
#include "support.h"

enum {
    PAIRS = 200,
    MOST_FLAGGED = PAIRS / 20,
    CALLERS = 5,
};

/* For each run, so that two may be a third apart. */
#define MACHINE_DRIFT 1.155

/* Function number i has a share in proportion to 1 / (i + 1), as in many real profiles. */
struct world {
    uint32_t functions;
    uint32_t runs;    /* on each side; 0 is one */
    double samples;   /* in a run */
    double drift;     /* the largest factor by which a whole run is slower or faster; 0 is none */
    double scatter;   /* the deviation of the log of each function's own factor in a run */
    double factor;    /* 0 for no change */
    uint32_t changed; /* the function that `factor` applies to */
};

/* Counts of pairs. */
struct outcome {
    uint32_t falsely_flagged;
    uint32_t found;
    uint32_t total_flagged;
};

static double uniform(struct random *random)
{
    return (random_below(random, 1U << 30) + 0.5) / (1U << 30);
}

static double normal(struct random *random)
{
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

static uint32_t poisson(struct random *random, double mean)
{
    if (mean > 100)
        return (uint32_t)lround(mean + sqrt(mean) * normal(random));
    uint32_t count = 0;
    double left = mean + log(uniform(random));
    for (; left > 0; count++)
        left += log(uniform(random));
    return count;
}

static void load_run(struct builder *builder, const struct world *world, struct random *random,
                     enum side side)
{
    double sum = 0;
    for (uint32_t i = 0; i < world->functions; i++)
        sum += 1.0 / (i + 1);
    double size = world->samples / sum * pow(fmax(world->drift, 1), 2 * uniform(random) - 1);
    struct buffer text = {0};
    /* Stacks that are seen once make it evident that the weights are counts. */
    for (uint32_t i = 0; i < MAX(world->functions / 10, 4); i++)
        buffer_printf(&text, "main;stray%u_%u 1\n", side, i);
    for (uint32_t i = 0; i < world->functions; i++) {
        double mean = size / (i + 1) * exp(world->scatter * normal(random));
        if (side == SIDE_MAIN && i == world->changed && world->factor > 0)
            mean *= world->factor;
        buffer_printf(&text, "main;caller%u;f%u %u\n", i % CALLERS, i, poisson(random, mean));
    }
    load_text(builder, buffer_span(&text), side);
    buffer_free(&text);
}

static bool is_flagged(const struct analysis *analysis, const struct function *function,
                       enum measure measure)
{
    return noise_judge_function(analysis, function, measure) != VERDICT_NOISE;
}

static void judge(struct outcome *outcome, const struct world *world, const struct fixture *fixture)
{
    const struct analysis *analysis = &fixture->analysis;
    struct buffer name = {0};
    buffer_printf(&name, "f%u", world->changed);
    const struct function *changed =
        functions_find(&analysis->functions, fixture_name(fixture, buffer_string(&name)));
    bool planted = world->factor > 0;
    bool any = false;
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        /* The callers of a changed function do change in total. */
        if (!planted || function != changed)
            any = any || is_flagged(analysis, function, MEASURE_SELF) ||
                  (!planted && is_flagged(analysis, function, MEASURE_TOTAL));
    }
    outcome->falsely_flagged += any;
    outcome->found += planted && noise_judge_function(analysis, changed, MEASURE_SELF) ==
                                     (world->factor > 1 ? VERDICT_GREW : VERDICT_SHRANK);
    outcome->total_flagged += analysis->comparison->noise.total != VERDICT_NOISE;
    buffer_free(&name);
}

static struct outcome simulate(struct world world)
{
    static const struct query query = {0};
    struct outcome outcome = {0};
    struct random random = {1};
    for (uint32_t pair = 0; pair < PAIRS; pair++) {
        struct fixture fixture;
        struct error error;
        builder_init(&fixture.builder, ALL_DETAIL);
        for (uint32_t run = 0; run < SIDES * MAX(world.runs, 1); run++)
            load_run(&fixture.builder, &world, &random, run % SIDES);
        assert_true(
            analysis_run(&fixture.analysis, &fixture.builder.profile, &query, NULL, &error));
        assert_true(fixture.analysis.scale.counted);
        judge(&outcome, &world, &fixture);
        fixture_close(&fixture);
    }
    print_message("# of %d pairs: %u with a false flag, %u found, %u totals flagged\n", PAIRS,
                  outcome.falsely_flagged, outcome.found, outcome.total_flagged);
    return outcome;
}

#define SIMULATE(...) simulate((struct world){__VA_ARGS__})

static void assert_quiet(struct outcome outcome)
{
    assert_in_range(outcome.falsely_flagged, 0, MOST_FLAGGED);
}

static void assert_found(struct outcome outcome, uint32_t percent)
{
    assert_quiet(outcome);
    assert_in_range(outcome.found, PAIRS * percent / 100, PAIRS);
}

TEST(counting_noise_is_seldom_flagged)
{
    static const struct world worlds[] = {
        {.functions = 3, .samples = 300},       {.functions = 40, .samples = 1000},
        {.functions = 40, .samples = 10000},    {.functions = 500, .samples = 10000},
        {.functions = 100, .samples = 1000000},
    };
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        struct outcome outcome = simulate(worlds[i]);
        assert_quiet(outcome);
        assert_in_range(outcome.total_flagged, 0, MOST_FLAGGED);
    }
}

TEST(a_common_drift_flags_the_total_and_no_function)
{
    struct outcome outcome = SIMULATE(.functions = 40, .samples = 10000, .drift = MACHINE_DRIFT);
    assert_quiet(outcome);
    assert_in_range(outcome.total_flagged, PAIRS * 2 / 3, PAIRS);
    assert_quiet(SIMULATE(.functions = 40, .samples = 1000, .drift = MACHINE_DRIFT));
    assert_quiet(SIMULATE(.functions = 100, .samples = 1000000, .drift = MACHINE_DRIFT));
}

TEST(functions_may_drift_a_little_apart)
{
    assert_quiet(
        SIMULATE(.functions = 40, .samples = 10000, .drift = MACHINE_DRIFT, .scatter = 0.03));
    assert_quiet(
        SIMULATE(.functions = 40, .samples = 1000000, .drift = MACHINE_DRIFT, .scatter = 0.03));
}

TEST(a_quarter_more_is_found_where_samples_are_plenty)
{
    assert_found(SIMULATE(.functions = 40, .samples = 10000, .factor = 1.25), 80);
    assert_found(SIMULATE(.functions = 40, .samples = 10000, .changed = 1, .factor = 1.3), 80);
    assert_found(SIMULATE(.functions = 40, .samples = 100000, .changed = 2, .factor = 1.25), 95);
    assert_found(SIMULATE(.functions = 4, .samples = 10000, .factor = 1.25), 95);
}

TEST(large_changes_are_found_in_small_functions_and_through_drift)
{
    assert_found(SIMULATE(.functions = 40, .samples = 10000, .changed = 19, .factor = 3), 95);
    assert_found(SIMULATE(.functions = 40, .samples = 10000, .changed = 4, .factor = 0.5), 95);
    assert_found(SIMULATE(.functions = 40, .samples = 10000, .drift = MACHINE_DRIFT, .changed = 4,
                          .factor = 2),
                 95);
}

TEST(repeated_runs_find_less_and_withstand_more)
{
    assert_found(SIMULATE(.functions = 40, .samples = 100000, .runs = 5, .factor = 1.12), 95);
    struct outcome outcome =
        SIMULATE(.functions = 40, .samples = 10000, .runs = 5, .drift = 1.4, .scatter = 0.05);
    assert_quiet(outcome);
    assert_in_range(outcome.total_flagged, 0, MOST_FLAGGED);
}

TEST(runs_that_vary_are_seldom_flagged)
{
    for (uint32_t runs = 2; runs <= 3; runs++) {
        struct outcome outcome = SIMULATE(.functions = 40, .samples = 10000, .runs = runs,
                                          .drift = MACHINE_DRIFT, .scatter = 0.03);
        assert_quiet(outcome);
        assert_in_range(outcome.total_flagged, 0, MOST_FLAGGED);
    }
}

TEST(more_runs_miss_nothing_that_one_finds)
{
    assert_found(SIMULATE(.functions = 40, .samples = 10000, .runs = 2, .changed = 19, .factor = 3),
                 95);
    assert_found(SIMULATE(.functions = 40, .samples = 10000, .runs = 3, .changed = 19, .factor = 3),
                 95);
}

/* Benchmarks, whose runs are in pairs */

enum {
    BENCHMARKS = 300,
    BENCH_FUNCTIONS = 12,
    MOST_MISSED = BENCHMARKS * 3 / 100, /* for a chance of 1% */
};

struct machine {
    uint32_t pairs;
    double scatter;  /* the deviation of the log of a run's speed */
    double drift;    /* that of the step of the machine's speed from one run to the next */
    double outliers; /* the share of runs that take up to twice as long */
    double factor;   /* of the first function */
    bool may_settle; /* and so stop early */
};

/* Counts of benchmarks. */
struct coverage {
    uint32_t total_missed;    /* the interval lacks the true ratio */
    uint32_t function_missed; /* that of any function does */
    uint32_t flagged;         /* anything */
    uint32_t found;
    uint32_t settled;
};

static double true_weight(const struct machine *machine, uint32_t function, enum side side)
{
    return 1e5 / (function + 1) * (function == 0 && side == SIDE_MAIN ? machine->factor : 1);
}

static void load_paired_run(struct builder *builder, const struct machine *machine,
                            struct random *random, enum side side, double slowness)
{
    slowness *= exp(machine->scatter * normal(random));
    slowness *= uniform(random) < machine->outliers ? 1 + uniform(random) : 1;
    struct buffer text = {0};
    int64_t total = 0;
    for (uint32_t i = 0; i < BENCH_FUNCTIONS; i++) {
        uint32_t count = poisson(random, true_weight(machine, i, side) * slowness);
        buffer_printf(&text, "main;f%u %u\nmain;stray%u 1\n", i, count, i);
        total += count;
    }
    load_text(builder, buffer_span(&text), side);
    buffer_free(&text);
    struct input *input = &ARRAY_LAST(builder->profile.inputs);
    input->pair = (uint32_t)(builder->profile.inputs.count + 1) / SIDES;
    input->recording.wall_ns = input->recording.cpu_ns = total;
}

static bool holds(struct estimate estimate, double ratio)
{
    return estimate.low <= ratio && ratio <= estimate.high;
}

static void judge_pairs(struct coverage *coverage, const struct machine *machine,
                        const struct fixture *fixture)
{
    const struct analysis *analysis = &fixture->analysis;
    struct estimate cpu = analysis->comparison->noise.usage[USAGE_CPU];
    double totals[SIDES] = {0};
    bool missed = false;
    bool flagged = estimate_has_moved(cpu);
    for (uint32_t i = 0; i < BENCH_FUNCTIONS; i++) {
        struct buffer name = {0};
        buffer_printf(&name, "f%u", i);
        struct estimate estimate = noise_estimate_function(
            analysis,
            functions_find(&analysis->functions, fixture_name(fixture, buffer_string(&name))),
            MEASURE_SELF);
        buffer_free(&name);
        totals[SIDE_BASE] += true_weight(machine, i, SIDE_BASE);
        totals[SIDE_MAIN] += true_weight(machine, i, SIDE_MAIN);
        missed = missed || !holds(estimate, i == 0 ? machine->factor : 1);
        flagged = flagged || estimate_has_moved(estimate);
        coverage->found += i == 0 && estimate.verdict == VERDICT_GREW;
    }
    coverage->total_missed += !holds(cpu, totals[SIDE_MAIN] / totals[SIDE_BASE]);
    coverage->function_missed += missed;
    coverage->flagged += flagged;
}

/* Leaves the analysis of its last pair. Returns whether it stopped early. */
static bool run_benchmark(struct fixture *fixture, const struct machine *machine,
                          struct random *random)
{
    static const struct query query = {0};
    double slowness = 1;
    for (uint32_t pair = 1;; pair++) {
        uint32_t first = random_below(random, SIDES);
        for (uint32_t i = 0; i < SIDES; i++) {
            slowness *= exp(machine->drift * normal(random));
            load_paired_run(&fixture->builder, machine, random, (first + i) % SIDES, slowness);
        }
        if (pair < machine->pairs && !machine->may_settle)
            continue;
        assert_true(analysis_run(&fixture->analysis, &fixture->builder.profile, &query, NULL,
                                 &(struct error){""}));
        if (pair == machine->pairs || runs_have_settled(&fixture->analysis, INFINITY))
            return pair < machine->pairs;
        analysis_free(&fixture->analysis);
    }
}

static struct coverage simulate_pairs(struct machine machine)
{
    struct coverage coverage = {0};
    struct random random = {1};
    for (uint32_t i = 0; i < BENCHMARKS; i++) {
        struct fixture fixture;
        builder_init(&fixture.builder, ALL_DETAIL);
        coverage.settled += run_benchmark(&fixture, &machine, &random);
        judge_pairs(&coverage, &machine, &fixture);
        fixture_close(&fixture);
    }
    print_message("# of %d benchmarks: %u totals and %u functions missed, %u flagged, %u found, "
                  "%u settled\n",
                  BENCHMARKS, coverage.total_missed, coverage.function_missed, coverage.flagged,
                  coverage.found, coverage.settled);
    assert_in_range(coverage.total_missed, 0, MOST_MISSED);
    assert_in_range(coverage.function_missed, 0, MOST_MISSED);
    return coverage;
}

#define SIMULATE_PAIRS(...) simulate_pairs((struct machine){__VA_ARGS__})

TEST(intervals_of_pairs_hold_through_drift_and_outliers)
{
    struct coverage same =
        SIMULATE_PAIRS(.pairs = 20, .scatter = 0.02, .drift = 0.03, .outliers = 0.1, .factor = 1);
    assert_in_range(same.flagged, 0, MOST_MISSED);
    SIMULATE_PAIRS(.pairs = 5, .scatter = 0.02, .drift = 0.03, .outliers = 0.1, .factor = 1.5);
    SIMULATE_PAIRS(.pairs = 20, .scatter = 0.05, .outliers = 0.05, .factor = 0.3);
}

/* The machine's speed wanders by about 10% meanwhile. */
TEST(pairs_find_a_change_that_is_smaller_than_the_drift)
{
    struct coverage coverage =
        SIMULATE_PAIRS(.pairs = 20, .scatter = 0.01, .drift = 0.02, .factor = 1.03);
    assert_in_range(coverage.found, BENCHMARKS * 9 / 10, BENCHMARKS);
}

TEST(stopping_early_makes_no_false_alarms)
{
    struct coverage same =
        SIMULATE_PAIRS(.pairs = 12, .scatter = 0.0005, .factor = 1, .may_settle = true);
    assert_in_range(same.settled, BENCHMARKS / 10, BENCHMARKS);
    assert_int_equal(same.flagged, 0);
    struct coverage large =
        SIMULATE_PAIRS(.pairs = 12, .scatter = 0.005, .factor = 2, .may_settle = true);
    assert_in_range(large.settled, BENCHMARKS * 9 / 10, BENCHMARKS);
}

/* The differences have a mean of 2 and a standard error of 0.577, and t is 4.303. */
TEST(an_interval_of_three_pairs)
{
    struct run_values before = {(double[]){10, 10, 10}, 3, 3};
    struct run_values after = {(double[]){11, 12, 13}, 3, 3};
    struct estimate estimate = usage_compare(before, after, 0.05);
    assert_float_equal(estimate.margin, 2.484, 0.001);
    assert_float_equal(estimate.low, 0.9516, 0.001);
    assert_float_equal(estimate.high, 1.4484, 0.001);
    assert_int_equal(estimate.verdict, VERDICT_NOISE);
    assert_int_equal(usage_compare(before, after, 0.1).verdict, VERDICT_GREW);
}

/* The values are those of any table. */
TEST(thresholds_of_the_distributions)
{
    assert_float_equal(tail_threshold(0.05, KNOWN_VARIANCE), 1.960, 0.001);
    assert_float_equal(tail_threshold(0.05, 1), 12.706, 0.001);
    assert_float_equal(tail_threshold(0.05, 2), 4.303, 0.001);
    assert_float_equal(tail_threshold(0.01, 5), 4.032, 0.001);
    assert_float_equal(tail_threshold(0.001, 30), 3.646, 0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counting_noise_is_seldom_flagged),
        cmocka_unit_test(a_common_drift_flags_the_total_and_no_function),
        cmocka_unit_test(functions_may_drift_a_little_apart),
        cmocka_unit_test(a_quarter_more_is_found_where_samples_are_plenty),
        cmocka_unit_test(large_changes_are_found_in_small_functions_and_through_drift),
        cmocka_unit_test(repeated_runs_find_less_and_withstand_more),
        cmocka_unit_test(runs_that_vary_are_seldom_flagged),
        cmocka_unit_test(more_runs_miss_nothing_that_one_finds),
        cmocka_unit_test(intervals_of_pairs_hold_through_drift_and_outliers),
        cmocka_unit_test(pairs_find_a_change_that_is_smaller_than_the_drift),
        cmocka_unit_test(stopping_early_makes_no_false_alarms),
        cmocka_unit_test(an_interval_of_three_pairs),
        cmocka_unit_test(thresholds_of_the_distributions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
