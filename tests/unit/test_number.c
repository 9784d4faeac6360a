#include "support.h"

#include "base/number.h"

TEST(counts_are_grouped_in_threes)
{
    assert_string_equal(format_count(0).text, "0");
    assert_string_equal(format_count(999).text, "999");
    assert_string_equal(format_count(1000).text, "1,000");
    assert_string_equal(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(format_counted(1, "sample").text, "1 sample");
    assert_string_equal(format_counted(1521, "sample").text, "1,521 samples");
}

TEST(decimals_are_exact_and_lose_their_zeros)
{
    assert_string_equal(format_decimal(3125, 3).text, "3.125");
    assert_string_equal(format_decimal(1500, 3).text, "1.5");
    assert_string_equal(format_decimal(10000, 3).text, "10");
    assert_string_equal(format_decimal(1, 9).text, "0.000000001");
    assert_string_equal(format_decimal(0, 6).text, "0");
    assert_string_equal(format_decimal(UINT64_C(1) << 63, 0).text, "9223372036854775808");
}

TEST(only_none_and_all_are_round_shares)
{
    assert_string_equal(format_share(0).text, "0%");
    assert_string_equal(format_share(1e-9).text, "<0.01%");
    assert_string_equal(format_share(0.0004).text, "0.04%");
    assert_string_equal(format_share(0.237).text, "23.7%");
    assert_string_equal(format_share(0.99999).text, "99.9%");
    assert_string_equal(format_share(1).text, "100%");
}

TEST(brief_shares_keep_decimals_near_the_ends)
{
    assert_string_equal(format_brief_share(0.004).text, "0.4%");
    assert_string_equal(format_brief_share(0.237).text, "24%");
    assert_string_equal(format_brief_share(0.996).text, "99.6%");
    assert_string_equal(format_brief_share(1).text, "100%");
}

TEST(times_and_sizes_have_three_digits)
{
    assert_string_equal(format_amount(12, UNIT_NANOSECONDS).text, "12 ns");
    assert_string_equal(format_amount(361.2e6, UNIT_NANOSECONDS).text, "361 ms");
    assert_string_equal(format_amount(999.7e6, UNIT_NANOSECONDS).text, "1.00 s");
    assert_string_equal(format_amount(7200e9, UNIT_NANOSECONDS).text, "7,200 s");
    assert_string_equal(format_amount(12.34, UNIT_MICROSECONDS).text, "12.3 µs");
    assert_string_equal(format_amount(1500, "milliseconds").text, "1.50 s");
    assert_string_equal(format_amount(0.25, "Seconds").text, "250 ms");
    assert_string_equal(format_amount(7, "us").text, "7.00 µs");
    assert_string_equal(format_amount(1.5 * 1024 * 1024, UNIT_BYTES).text, "1.50 MiB");
}

TEST(other_amounts_name_their_unit)
{
    assert_string_equal(format_amount(12.4e6, "cycles").text, "12.4M cycles");
    assert_string_equal(format_amount(1521, UNIT_SAMPLES).text, "1,521 samples");
    assert_string_equal(format_amount(1, UNIT_SAMPLES).text, "1 sample");
    assert_string_equal(format_amount(1, "page-faults").text, "1 page-fault");
    assert_string_equal(format_amount(2.5, UNIT_UNSTATED).text, "2.5");
    assert_string_equal(format_bare_amount(12.4e6, "cycles").text, "12.4M");
}

TEST(reals_are_finite_and_not_negative)
{
    static const char *const wrong[] = {"", ".", "-1", "+1", " 1", "1 ", "1s", "nan", "1e999"};
    double value = 0;
    assert_true(parse_real(SPAN("0.5"), &value) && value == 0.5);
    assert_true(parse_real(SPAN("1e6"), &value) && value == 1e6);
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(parse_real(span_of(wrong[i]), &value));
}

TEST(integers_do_not_overflow)
{
    uint64_t value = 0;
    assert_true(span_to_u64(SPAN("18446744073709551615"), &value));
    assert_int_equal(value, UINT64_MAX);
    assert_false(span_to_u64(SPAN("18446744073709551616"), &value));
    assert_false(span_to_u64(SPAN("12a"), &value));
    assert_false(span_to_u64(SPAN(""), &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_grouped_in_threes),
        cmocka_unit_test(decimals_are_exact_and_lose_their_zeros),
        cmocka_unit_test(only_none_and_all_are_round_shares),
        cmocka_unit_test(brief_shares_keep_decimals_near_the_ends),
        cmocka_unit_test(times_and_sizes_have_three_digits),
        cmocka_unit_test(other_amounts_name_their_unit),
        cmocka_unit_test(reals_are_finite_and_not_negative),
        cmocka_unit_test(integers_do_not_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
