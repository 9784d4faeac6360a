/* Several threads make of a file just what one does: the same ids, samples, warnings and errors. */
#include "support.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SEEDS = 12,
    FILE_SIZE = 400 * 1024, /* a few blocks, as the first is read before any thread starts */
};

typedef void writer(struct buffer *out, struct random *random);

/* All that came of a load, as text. */
struct outcome {
    struct buffer text;
    size_t shared_steps;
};

static void describe_tables(struct buffer *out, const struct profile *profile)
{
    for (uint32_t id = 0; id < profile->frames.list.count; id++) {
        const struct frame *frame = frames_at(&profile->frames, id);
        buffer_printf(out, "frame %u %u %d %s\n", frame->name, frame->module, frame->kind,
                      frames_name(&profile->frames, id).data);
    }
    for (uint32_t id = 0; id < stacks_count(&profile->stacks); id++)
        buffer_printf(out, "stack %u %u\n", stacks_at(&profile->stacks, id)->parent,
                      stacks_at(&profile->stacks, id)->label);
    for (uint32_t id = 0; id < profile->threads.count; id++)
        buffer_printf(out, "thread %s\n", strings_text(&profile->thread_names, id).data);
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        buffer_printf(out, "series %s %s %d %d\n", series->event, series->unit, series->side,
                      series->state);
    }
}

static void describe(struct buffer *out, const struct profile *profile)
{
    describe_tables(out, profile);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        buffer_printf(out, "sample %" PRId64 " %" PRIu64 " %u %u %u %u %u\n", sample->time,
                      sample->weight, sample->count, sample->stack, sample->thread, sample->cpu,
                      sample->series);
    }
    for (size_t i = 0; i < profile->warnings.list.count; i++)
        buffer_printf(out, "warning %s\n", profile->warnings.list.items[i].text);
    const struct input *input = &profile->inputs.items[0];
    buffer_printf(out, "input %s %s %" PRIu64 " %" PRIu64 " %d %u\n", input->format,
                  input->recording.command ? input->recording.command : "",
                  input->recording.text.lines, input->recording.losses.records,
                  (int)input->recording.stacks.callers, profile->decimals);
}

static struct source *open_copy(struct span text)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_equal(fwrite(text.data, 1, text.length, file), text.length);
    rewind(file);
    struct source *source = source_from_fd(dup(fileno(file)));
    fclose(file);
    return source;
}

/* Stops the load after `most_shared_steps`. */
static struct outcome load(struct span text, const struct read_options *options, bool keep_times,
                           size_t most_shared_steps)
{
    struct builder builder;
    builder_init(&builder, (struct detail_kept){.times = keep_times, .cpus = true});
    struct reader_context context = {.builder = &builder,
                                     .options = options,
                                     .input = builder_add_input(&builder, "test", SIDE_MAIN)};
    struct stream stream;
    stream_open(&stream, open_copy(text), context);

    struct outcome outcome = {0};
    struct error error = {""};
    enum load_state state = LOAD_MORE;
    while (state != LOAD_DONE && state != LOAD_FAILED && outcome.shared_steps < most_shared_steps) {
        if (state == LOAD_WAIT)
            assert_int_equal(
                poll(&(struct pollfd){.fd = stream_fd(&stream), .events = POLLIN}, 1, 60000), 1);
        state = stream_step(&stream, &error);
        outcome.shared_steps += stream.parallel && state == LOAD_MORE;
    }
    if (state == LOAD_MORE)
        stream_stop(&stream);
    stream_close(&stream);
    buffer_printf(&outcome.text, "error %s\n", error.text);
    describe(&outcome.text, &builder.profile);
    builder_free(&builder);
    return outcome;
}

/* Compares line by line, so that a failure shows no more than the first difference. */
static void check_same_lines(struct span actual, struct span expected)
{
    while (actual.length || expected.length) {
        struct span line = span_take_line(&actual);
        struct span wanted = span_take_line(&expected);
        if (!span_equal(line, wanted))
            fail_msg("'%.*s' should be '%.*s'", SPAN_ARGS(line), SPAN_ARGS(wanted));
    }
}

/* `expected` is part of what must come of it. */
static void check_text(struct span text, struct read_options options, uint64_t seed,
                       const char *expected)
{
    options.jobs = 1;
    struct outcome alone = load(text, &options, seed % 2, SIZE_MAX);
    options.jobs = 2 + (int)(seed % 3);
    options.slice_size = (size_t)2048 << seed % 4;
    struct outcome shared = load(text, &options, seed % 2, SIZE_MAX);
    assert_int_equal(alone.shared_steps, 0);
    assert_true(shared.shared_steps > 4);
    assert_true(span_contains(buffer_span(&alone.text), expected));
    check_same_lines(buffer_span(&shared.text), buffer_span(&alone.text));
    buffer_free(&alone.text);
    buffer_free(&shared.text);
}

/* Each file has `flaw` two thirds of the way through, and is cut off anywhere. */
static void check_files(writer *write, struct read_options options, const char *flaw,
                        const char *expected)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct random random = {seed};
        struct buffer text = {0};
        while (text.length < FILE_SIZE * 2 / 3)
            write(&text, &random);
        buffer_add(&text, flaw);
        while (text.length < FILE_SIZE)
            write(&text, &random);
        text.length -= options.strict ? 0 : random_below(&random, 200);
        check_text(buffer_span(&text), options, seed, expected);
        buffer_free(&text);
    }
}

static void write_header(struct buffer *out, struct random *random)
{
    static const char *const comms[] = {"java", "cc1", "web worker"};
    const char *comm = comms[random_below(random, 3)];
    uint32_t tid = random_below(random, 40);
    uint32_t period = 1 + random_below(random, 999);
    /* The second event, and many threads, first appear while the threads are at work. */
    bool late = out->length > FILE_SIZE / 2;
    buffer_printf(out, "%s 7/%zu [%03u] %zu.000100: %u %s: ", comm, tid + out->length / 50000,
                  tid % 3, out->length, period, late && period % 2 ? "instructions" : "cycles");
}

static void write_frame(struct buffer *out, struct random *random)
{
    static const char *const modules[] = {"/bin/app", "[kernel.kallsyms]", "/tmp/perf-7.map"};
    uint32_t number = random_below(random, random_below(random, 4) ? 3 : 3000);
    buffer_printf(out, " %16x Lpart/f%u%s+0x%x (%s)\n", number * 64, number,
                  number % 5 ? "" : "->inner", number % 7, modules[number % 3]);
}

static void write_perf(struct buffer *out, struct random *random)
{
    write_header(out, random);
    buffer_add(out, "\n");
    for (uint32_t depth = random_below(random, 14); depth > 0; depth--) {
        size_t start = out->length;
        write_frame(out, random);
        out->data[start] = '\t';
    }
    buffer_add(out, "\n");
}

static void write_messy_perf(struct buffer *out, struct random *random)
{
    static const char *const extras[] = {
        "what is this\n",
        "\tzz nonsense\n",
        "# cmdline : perf record\n",
        "\r\n",
        "cc1 7/7 [000] 1.000100: PERF_RECORD_LOST lost 3\n",
    };
    write_perf(out, random);
    out->length -= random_below(random, 20) == 0;
    if (out->length > FILE_SIZE / 2 && random_below(random, 10) == 0)
        buffer_add(out, extras[random_below(random, COUNT_OF(extras))]);
}

static void write_one_line_sample(struct buffer *out, struct random *random)
{
    write_header(out, random);
    write_frame(out, random);
}

static void write_stack(struct buffer *out, struct random *random)
{
    buffer_add(out, "main");
    for (uint32_t depth = random_below(random, 14); depth > 0; depth--)
        buffer_printf(out, ";f%u", random_below(random, random_below(random, 4) ? 2 : 3000));
}

static void write_folded(struct buffer *out, struct random *random)
{
    write_stack(out, random);
    buffer_printf(out, " %u\n", random_below(random, 100));
}

static void write_two_columns(struct buffer *out, struct random *random)
{
    write_folded(out, random);
    out->length--;
    buffer_printf(out, " %u\n", random_below(random, 100));
}

TEST(perf_text)
{
    check_files(write_perf, (struct read_options){0}, "", "series instructions");
}

TEST(perf_text_with_other_lines_and_names)
{
    struct read_options options = {.naming = {.tid = true, .kernel = true, .addrs = true}};
    check_files(write_messy_perf, options, "", "unrecognised lines, the first at line");
}

/* Has `early` in another slice than the switches that it bears on. */
static void check_waits(const char *early, const char *late, const char *expected)
{
    struct buffer waits = {0};
    buffer_add(&waits, early);
    while (waits.length < 40000)
        buffer_add(&waits, "app 9/98 [001] 0.100000: 1 cycles: \n"
                           "\t          402000 spin+0x10 (/bin/app)\n\n");
    buffer_add(&waits, late);
    buffer_add(&waits, "app 9/99 [000] 0.100001: PERF_RECORD_SWITCH OUT\n"
                       "app 9/99 [000] 0.100778: PERF_RECORD_SWITCH IN\n");
    check_files(write_perf, (struct read_options){0}, buffer_string(&waits), expected);
    buffer_free(&waits);
}

TEST(waits_that_start_while_the_threads_are_at_work)
{
    const char *stack = "app 9/99 [000] 0.100000: 1 context-switches: \n"
                        "\t          401000 lock+0x10 (/bin/app)\n\n";
    check_waits(stack, "", " 777000 ");
    check_waits("idler 9/97 [000] 0.000000: PERF_RECORD_COMM: idler:9/97\n", stack, "idler");
    check_waits("# os release : 4.9.0\n", stack, " 777000 ");
}

TEST(samples_of_one_line)
{
    check_files(write_one_line_sample, (struct read_options){0}, "", "error \n");
}

TEST(folded_stacks_that_come_to_need_decimals)
{
    check_files(write_folded, (struct read_options){0}, "main;late 0.125\nno weight\n", " 0 0 3\n");
}

TEST(two_columns)
{
    check_files(write_two_columns, (struct read_options){.format = &diff_format}, "a 1\n",
                "skipped");
}

TEST(an_error_names_the_same_line)
{
    check_files(write_perf, (struct read_options){.strict = true}, "what is this\n",
                "error test: line");
    check_files(write_folded, (struct read_options){0}, "big 9223372036854775807\n",
                "limit of 2^63");
}

TEST(a_sample_longer_than_a_slice)
{
    struct buffer deep = {0};
    buffer_add(&deep, "app 1/1 [000] 5.000000: 1 cycles: \n");
    while (deep.length < 40000)
        buffer_add(&deep, "\t          401000 walk+0x10 (/bin/app)\n");
    check_files(write_perf, (struct read_options){0}, buffer_string(&deep), "walk");
    buffer_free(&deep);
}

TEST(stopping_keeps_the_samples_of_the_files_start)
{
    struct random random = {1};
    struct buffer text = {0};
    while (text.length < FILE_SIZE)
        write_perf(&text, &random);
    struct read_options options = {.jobs = 2, .slice_size = 2048};
    struct outcome whole = load(buffer_span(&text), &options, true, SIZE_MAX);
    struct outcome part = load(buffer_span(&text), &options, true, 20);
    struct span all = buffer_span(&whole.text);
    struct span kept = buffer_span(&part.text);
    all = span_from(all, span_find(all, "\nsample "));
    kept = span_from(kept, span_find(kept, "\nsample "));
    kept = span_head(kept, span_find(kept, "\ninput "));
    assert_in_range(kept.length, all.length / 3, all.length / 2);
    check_same_lines(kept, span_head(all, kept.length));
    buffer_free(&whole.text);
    buffer_free(&part.text);
    buffer_free(&text);
}

TEST(the_memory_limit_and_the_size_of_the_file_bound_the_threads)
{
    const uint64_t mib = UINT64_C(1024) * 1024;
    struct read_options options = {.jobs = 8};
    assert_int_equal(parallel_jobs(&options, 1000 * mib), 8);
    assert_int_equal(parallel_jobs(&options, 24 * mib), 3);
    assert_int_equal(parallel_jobs(&options, 10 * mib), 1);
    options.budget = budget_impose(1024 * mib);
    assert_in_range(parallel_jobs(&options, 1000 * mib), 5, 6);
    options.budget.limit = 256 * mib;
    assert_int_equal(parallel_jobs(&options, 1000 * mib), 1);
}

static void a_file_that_shrinks_is_cut_off(void **state)
{
    (void)state;
    struct buffer text = {0};
    for (int i = 0; text.length < (size_t)4 * FILE_SIZE; i++)
        buffer_printf(&text, "main;f%d 1\n", i % 100);

    for (int jobs = 1; jobs <= 2; jobs++) {
        struct builder builder;
        struct read_options options = {.strict = true, .jobs = jobs, .slice_size = 4096};
        builder_init(&builder, (struct detail_kept){0});
        struct reader_context context = {.builder = &builder,
                                         .options = &options,
                                         .input = builder_add_input(&builder, "test", SIDE_MAIN)};
        struct stream stream;
        struct error error = {""};
        stream_open(&stream, open_copy(buffer_span(&text)), context);
        enum load_state load_state = stream_step(&stream, &error);
        assert_int_equal(ftruncate(stream.source->fd, 0), 0);
        while (load_state == LOAD_MORE || load_state == LOAD_WAIT)
            load_state = stream_step(&stream, &error);
        assert_non_null(strstr(error.text, "cut off"));
        stream_close(&stream);
        builder_free(&builder);
    }
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_shrinks_is_cut_off),
        cmocka_unit_test(perf_text),
        cmocka_unit_test(perf_text_with_other_lines_and_names),
        cmocka_unit_test(waits_that_start_while_the_threads_are_at_work),
        cmocka_unit_test(samples_of_one_line),
        cmocka_unit_test(folded_stacks_that_come_to_need_decimals),
        cmocka_unit_test(two_columns),
        cmocka_unit_test(an_error_names_the_same_line),
        cmocka_unit_test(a_sample_longer_than_a_slice),
        cmocka_unit_test(stopping_keeps_the_samples_of_the_files_start),
        cmocka_unit_test(the_memory_limit_and_the_size_of_the_file_bound_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
