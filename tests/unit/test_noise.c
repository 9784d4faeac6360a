/* Verdicts on seeded simulations of pairs of recordings. Run it alone to see the rates. */
#include <math.h>

#include "base/statistics.h"
#include "query/analyse.h"
#include "query/compare/noise.h"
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
        cmocka_unit_test(thresholds_of_the_distributions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
