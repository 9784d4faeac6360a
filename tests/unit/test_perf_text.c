/* A recording that is saved as text must open as the same recording. */
#include <unistd.h>

#include "base/system/child.h"
#include "output/perf_text.h"
#include "support.h"

static const char awkward[] =
    "Worker 3  41/42 [001] 10.000100:       1000 cycles:u: \n"
    "\t 1 bake(int)::{lambda(int)#1}::operator()(int) const+0x5 (/opt/My App (beta)/app)\n"
    "\t 2 pick(int)(char)+0x5 (/opt/app)\n"
    "\t 3 clamp+0x4c (inlined)\n"
    "\t 4 (anonymous namespace)::fire+0xc (/opt/app)\n"
    "\t 5 [unknown] (/usr/lib/libz.so.1)\n"
    "\t 6 [unknown] ([unknown])\n\n"
    "java  7/8 [000] 10.500000:         20 cycles:u: \n"
    "\tffffffff81000000 [unknown] ([kernel.kallsyms])\n"
    "\t 7 RegExp:^id(a|b)+0x44 (/tmp/perf-7.map)\n"
    "\t 8 Lorg/A;::draw->Lorg/B;::scale+0x4b (/tmp/perf-7.map)\n\n"
    "idle  9/9 [000] 11.000000:          5 cycles:u: \n\n";

static void append_saved(struct buffer *out, const struct profile *profile)
{
    int file = scratch_file();
    struct sink sink = {.fd = dup(file)};
    struct error error;
    struct excerpt excerpt;
    excerpt_of_input(&excerpt, profile, 0);
    assert_true(perf_text_write(&sink, &excerpt, true, &error));
    excerpt_free(&excerpt);
    assert_true(sink_close(&sink, &error));
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    assert_int_equal(pread(file, buffer_reserve(out, size), size, 0), size);
    out->length += size;
    close(file);
}

TEST(names_weights_times_and_threads_survive)
{
    struct fixture first;
    struct fixture second;
    struct buffer saved = {0};
    struct buffer stacks[2] = {{0}};
    fixture_open(&first, span_of(awkward), NULL);
    append_saved(&saved, &first.builder.profile);
    fixture_open(&second, buffer_span(&saved), NULL);

    append_folded(&stacks[0], &first.builder.profile, NULL);
    append_folded(&stacks[1], &second.builder.profile, NULL);
    assert_string_equal(buffer_string(&stacks[1]), buffer_string(&stacks[0]));
    assert_string_equal(second.analysis.selection.event, "cycles:u");
    assert_int_equal(second.builder.profile.samples.count, 3);
    assert_int_equal(second.builder.profile.samples.items[0].time, 10000100000);
    assert_int_equal(second.builder.profile.samples.items[0].cpu, 1);
    assert_span(strings_text(&second.builder.profile.thread_names, 0), "Worker 3 41/42");

    buffer_free(&saved);
    buffer_free(&stacks[0]);
    buffer_free(&stacks[1]);
    fixture_close(&first);
    fixture_close(&second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_weights_times_and_threads_survive)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
