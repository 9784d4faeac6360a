#include "support.h"

#include "formats/perf_text/names.h"

static struct perf_header header_of(const char *line)
{
    struct perf_header header;
    assert_true(perf_parse_header(span_of(line), &header));
    return header;
}

static void check_frame(const char *line, const char *symbol, const char *module)
{
    struct perf_frame frame;
    assert_true(perf_parse_frame(span_of(line), &frame));
    assert_span(frame.symbol, symbol);
    assert_span(frame.module, module);
}

TEST(a_header_has_seven_columns)
{
    struct perf_header header =
        header_of("  Worker 3  41/42  [007] U  5120.737519:     250000 cpu/cycles/u: fd: 3");
    assert_span(header.comm, "Worker 3");
    assert_span(header.id, "41/42");
    assert_int_equal(header.cpu, 7);
    assert_int_equal(header.time, 5120737519000);
    assert_int_equal(header.period, 250000);
    assert_span(header.event, "cpu/cycles/u");
    assert_span(header.payload, " fd: 3");
}

TEST(any_column_but_the_time_may_be_missing)
{
    struct perf_header header = header_of("1.000000002:");
    assert_int_equal(header.time, 1000000002);
    assert_int_equal(header.cpu, NO_CPU);
    assert_false(header.has_period);
    assert_int_equal(header.comm.length + header.id.length + header.event.length, 0);
}

TEST(a_mode_needs_an_id_or_cpu_before_it)
{
    assert_span(header_of("stage K 1.000000: cycles:").comm, "stage K");
    assert_span(header_of("stage 42 K 1.000000: cycles:").comm, "stage");
}

TEST(the_first_stamp_is_the_time)
{
    struct perf_header header = header_of("v1.5: 42 7.000000: probe:f: at 9.000000: x");
    assert_span(header.comm, "v1.5:");
    assert_int_equal(header.time, 7000000000);
}

TEST(other_numbers_are_no_stamps)
{
    static const char *const lines[] = {"", "app 42 cycles:", "a 1.5: x", "a 1.000000 x",
                                        "a 1.000000:x"};
    struct perf_header header;
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_false(perf_parse_header(span_of(lines[i]), &header));
}

TEST(a_decimal_address_is_no_period)
{
    struct perf_header header = header_of("app 42 1.000000:            401000 f (/a)");
    assert_false(header.has_period);
    assert_span(perf_payload_frame(header.payload), "401000 f (/a)");
}

TEST(short_numbers_in_a_payload_are_no_frame)
{
    assert_span(perf_payload_frame(SPAN(" NR 0 = 4096 dead beef")), "");
}

TEST(without_a_stamp_padding_tells_the_period)
{
    struct perf_header header;
    assert_true(perf_parse_stampless_header(SPAN("app 42     250000 cycles: "), &header));
    assert_int_equal(header.period, 250000);
    assert_true(perf_parse_stampless_header(SPAN("app 42 250000 cycles: "), &header));
    assert_span(header.id, "250000");
    assert_false(perf_parse_stampless_header(SPAN("worker: 4107"), &header));
    assert_span(header.comm, "worker:");
}

TEST(the_module_is_the_last_group_after_a_space)
{
    check_frame("\t 4a f+0x1c (/usr/bin/app)", "f", "/usr/bin/app");
    check_frame("\t 4a f(int) (/opt/App (x86)/a.so)", "f(int)", "/opt/App (x86)/a.so");
    check_frame("\t 4a f (/a.so (deleted)+0x40)", "f", "/a.so");
    check_frame("\t 4a f(int)", "f(int)", "");
    check_frame("\t 4a operator+ (/a)", "operator+", "/a");
    check_frame("\t 4a  (/a)", "", "/a");
}

TEST(a_frame_starts_with_an_address)
{
    struct perf_frame frame;
    assert_false(perf_parse_frame(SPAN("\t main (/a)"), &frame));
    assert_false(perf_parse_frame(SPAN("\t 12345678901234567 f (/a)"), &frame));
    assert_true(perf_is_untabbed_frame(SPAN("          4005d1 f")));
    assert_false(perf_is_untabbed_frame(SPAN("bad file descriptor")));
}

TEST(an_event_tells_its_unit)
{
    assert_span(perf_event_unit(SPAN("cpu-clock:pppH")), UNIT_NANOSECONDS);
    assert_span(perf_event_unit(SPAN("task-clock/freq=99/")), UNIT_NANOSECONDS);
    assert_span(perf_event_unit(SPAN("cpu_core/cycles/u")), "cycles");
    assert_span(perf_event_unit(SPAN("cpu-cycles")), "cycles");
    assert_span(perf_event_unit(SPAN("page-faults:u")), "page-faults");
    assert_span(perf_event_unit(SPAN("sched:sched_switch")), "events");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_has_seven_columns),
        cmocka_unit_test(any_column_but_the_time_may_be_missing),
        cmocka_unit_test(a_mode_needs_an_id_or_cpu_before_it),
        cmocka_unit_test(the_first_stamp_is_the_time),
        cmocka_unit_test(other_numbers_are_no_stamps),
        cmocka_unit_test(a_decimal_address_is_no_period),
        cmocka_unit_test(short_numbers_in_a_payload_are_no_frame),
        cmocka_unit_test(without_a_stamp_padding_tells_the_period),
        cmocka_unit_test(the_module_is_the_last_group_after_a_space),
        cmocka_unit_test(a_frame_starts_with_an_address),
        cmocka_unit_test(an_event_tells_its_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
