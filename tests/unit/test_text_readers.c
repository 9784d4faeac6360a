/* What the text readers know beyond the stacks: units, counts, kinds, modules, threads and times.
 */
#include "support.h"

static const struct profile *load(struct builder *builder, const char *text)
{
    builder_init(builder, ALL_DETAIL);
    load_text(builder, span_of(text), SIDE_MAIN);
    return &builder->profile;
}

static void check_frame(const struct profile *profile, const char *name, enum frame_kind kind,
                        const char *module)
{
    uint32_t id = strings_find(&profile->frames.names, span_of(name));
    assert_int_not_equal(id, NO_ID);
    uint32_t frame = profile->frames.first_with_name.items[id];
    assert_string_equal(frame_kind_name(frames_at(&profile->frames, frame)->kind),
                        frame_kind_name(kind));
    assert_span(frames_module(&profile->frames, frame), module);
}

static void check_series(const struct profile *profile, size_t index, const char *event,
                         const char *unit, uint64_t samples)
{
    assert_true(index < profile->series.count);
    assert_string_equal(profile->series.items[index].event, event);
    assert_string_equal(profile->series.items[index].unit, unit);
    assert_int_equal(profile->series.items[index].samples, samples);
}

static void check_thread(const struct profile *profile, const char *thread)
{
    assert_int_not_equal(profile->samples.items[0].thread, NO_ID);
    assert_span(strings_text(&profile->thread_names, profile->samples.items[0].thread), thread);
}

TEST(dtrace)
{
    struct builder builder;
    const struct profile *profile = load(
        &builder, "              zfs`write+0x1\n              unix`syscall\n\n"
                  "              libc.so.1`write\n              arm`0x10\n                3\n");
    check_series(profile, 0, "", UNIT_UNSTATED, 0);
    check_frame(profile, "zfs`write", KIND_KERNEL, "zfs");
    check_frame(profile, "libc.so.1`write", KIND_LIBRARY, "libc.so.1");
    check_frame(profile, "arm`0x10", KIND_UNKNOWN, "arm");
    builder_free(&builder);
}

TEST(bcc)
{
    struct builder builder;
    const struct profile *profile =
        load(&builder, "Sampling at 49 Hertz\n    [unknown]\n    - arm (41)\n        3\n"
                       "Tracing off-CPU time (us)\n    schedule\n    - arm (41)\n        900\n");
    check_series(profile, 0, "cpu", UNIT_SAMPLES, 3);
    check_series(profile, 1, "off-cpu", UNIT_MICROSECONDS, 0);
    check_frame(profile, "arm", KIND_PROCESS, "");
    check_frame(profile, "[unknown]", KIND_UNKNOWN, "");
    check_thread(profile, "arm 41/?");
    builder_free(&builder);
}

TEST(bpftrace)
{
    struct builder builder;
    const struct profile *profile =
        load(&builder, "@n[arm, \n\t7f00 read+4 (/lib/libc.so.6)\n]: 3\n");
    check_series(profile, 0, "@n", UNIT_UNSTATED, 0);
    check_frame(profile, "read", KIND_LIBRARY, "libc.so.6");
    check_frame(profile, "arm", KIND_PROCESS, "");
    builder_free(&builder);
}

TEST(jfr_text_across_midnight)
{
    struct builder builder;
    const struct profile *profile = load(
        &builder, "jdk.ExecutionSample {\n  startTime = 23:59:59.900\n"
                  "  sampledThread = \"a \"b\"\" (javaThreadId = 7)\n}\n"
                  "jdk.ObjectAllocationSample {\n  startTime = 00:00:00.100\n  weight = 1 kB\n}\n"
                  "jdk.JavaMonitorEnter {\n  startTime = 23:59:59.950\n  duration = 1 ms\n}\n");
    check_series(profile, 0, "cpu", UNIT_SAMPLES, 1);
    check_series(profile, 1, "alloc", UNIT_BYTES, 1);
    check_series(profile, 2, "lock", UNIT_NANOSECONDS, 1);
    check_thread(profile, "a \"b\" ?/7");
    assert_int_equal(input_duration(&profile->inputs.items[0]), 200000000);
    builder_free(&builder);
}

TEST(jstack_across_new_year)
{
    struct builder builder;
    const struct profile *profile =
        load(&builder,
             "2025-12-31 23:59:59\n\"a\" nid=0x2a runnable\n\tat A.f(A.java:1)\n\n"
             "2026-01-01 00:00:02\n\"a\" nid=42 waiting\n\tat java.B.g(java.base@17/B.java:1)\n");
    check_series(profile, 0, "runnable", UNIT_SAMPLES, 1);
    check_series(profile, 1, "all", UNIT_SAMPLES, 2);
    check_frame(profile, "java.B.g", KIND_LIBRARY, "java.base");
    check_thread(profile, "a ?/42");
    assert_int_equal(profile->threads.count, 1);
    assert_int_equal(input_duration(&profile->inputs.items[0]), 3000000000);
    builder_free(&builder);
}

TEST(macos_sample)
{
    struct builder builder;
    const struct profile *profile =
        load(&builder, "Analysis of sampling arm (pid 41) every 1 millisecond\nCall graph:\n"
                       "    3 Thread_42\n      3 main  (in Arm (Beta)) + 1  [0x1]\n"
                       "        3 read  (in libc.dylib) + 1  [0x2]\n\n");
    check_series(profile, 0, "wall", UNIT_SAMPLES, 3);
    check_frame(profile, "main", KIND_PROGRAM, "Arm (Beta)");
    check_frame(profile, "read", KIND_LIBRARY, "libc.dylib");
    check_thread(profile, "Thread_42 41/42");
    builder_free(&builder);
}

TEST(async_profiler_marks)
{
    struct builder builder;
    const struct profile *profile = load(
        &builder, "[main tid=7];a/B.run_[0];a/B.warm_[1];a/B.hot_[j];a/B.get_[i];read_[k] 3\n");
    check_frame(profile, "a/B.run_[0]", KIND_INTERPRETED, "");
    check_frame(profile, "a/B.warm_[1]", KIND_JIT, "");
    check_frame(profile, "a/B.hot_[j]", KIND_JIT, "");
    check_frame(profile, "a/B.get_[i]", KIND_INLINED, "");
    check_frame(profile, "read_[k]", KIND_KERNEL, "");
    builder_free(&builder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dtrace),
        cmocka_unit_test(bcc),
        cmocka_unit_test(bpftrace),
        cmocka_unit_test(jfr_text_across_midnight),
        cmocka_unit_test(jstack_across_new_year),
        cmocka_unit_test(macos_sample),
        cmocka_unit_test(async_profiler_marks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
