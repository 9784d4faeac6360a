/* Properties of loading, however the bytes arrive and wherever they end. */
#include "support.h"

#include "base/text.h"

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

enum {
    SEEDS = 40
};

/* What came of a load. */
struct outcome {
    bool loaded;
    size_t warnings;
    struct buffer folded;
};

typedef void encoder(struct buffer *out, struct span text);

static struct outcome load(struct span bytes, uint32_t largest_block, uint64_t seed)
{
    struct outcome outcome = {0};
    struct builder builder;
    struct error error;
    builder_init(&builder, ALL_DETAIL);
    struct source *source = source_in_blocks(bytes, largest_block, seed);
    outcome.loaded = load_source(&builder, source, SIDE_MAIN, &error);
    outcome.warnings = builder.profile.warnings.list.count;
    if (outcome.loaded)
        append_folded(&outcome.folded, &builder.profile, NULL);
    builder_free(&builder);
    return outcome;
}

static void check_loads_as(struct span bytes, uint32_t largest_block, uint64_t seed,
                           const char *expected)
{
    struct outcome outcome = load(bytes, largest_block, seed);
    assert_span(buffer_span(&outcome.folded), expected);
    assert_int_equal(outcome.warnings, 0);
    buffer_free(&outcome.folded);
}

static void encode_windows(struct buffer *out, struct span text)
{
    buffer_add(out, "\xef\xbb\xbf");
    while (text.length) {
        buffer_append(out, span_take_line(&text));
        buffer_add(out, "\r\n");
    }
}

static void encode_utf16(struct buffer *out, struct span text)
{
    buffer_add(out, "\xff\xfe");
    for (uint32_t code = 0; text.length;) {
        text = span_from(text, utf8_decode(text, &code));
        buffer_add_byte(out, (char)(code & 0xff));
        buffer_add_byte(out, (char)(code >> 8));
    }
}

#ifdef HAVE_ZLIB
static void encode_gzip(struct buffer *out, struct span text)
{
    uInt room = (uInt)text.length + 1024;
    z_stream stream = {.next_in = (const Bytef *)text.data, .avail_in = (uInt)text.length};
    stream.next_out = (Bytef *)buffer_reserve(out, room);
    stream.avail_out = room;
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, 0), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    out->length += stream.total_out;
    deflateEnd(&stream);
}
#endif

#ifdef HAVE_ZSTD
static void encode_zstd(struct buffer *out, struct span text)
{
    size_t room = ZSTD_compressBound(text.length);
    out->length += ZSTD_compress(buffer_reserve(out, room), room, text.data, text.length, 1);
}
#endif

static void check_splits(struct span text)
{
    static encoder *const encoders[] = {
        buffer_append, encode_windows, encode_utf16,
#ifdef HAVE_ZLIB
        encode_gzip,
#endif
#ifdef HAVE_ZSTD
        encode_zstd,
#endif
    };
    struct outcome whole = load(text, UINT32_MAX, 0);
    assert_true(whole.loaded);
    for (size_t i = 0; i < COUNT_OF(encoders); i++) {
        struct buffer bytes = {0};
        encoders[i](&bytes, text);
        for (uint32_t largest = 1; largest < 1000; largest *= 8)
            check_loads_as(buffer_span(&bytes), largest, text.length, buffer_string(&whole.folded));
        buffer_free(&bytes);
    }
    buffer_free(&whole.folded);
}

TEST(any_split_of_random_input_gives_the_same_tree)
{
    struct buffer text = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random_profile profile = random_profile(seed);
        text.length = 0;
        (seed % 2 ? random_append_perf : random_append_folded)(&text, &profile);
        check_splits(buffer_span(&text));
    }
    buffer_free(&text);
}

TEST(any_split_of_a_misleading_start_gives_the_same_tree)
{
    check_splits(SPAN("a;stage 2 5\na;stage 3 6\na;b 1\n"));
    check_splits(SPAN("# 1 2\nmain 5\nmain;f 1\n"));
    check_splits(SPAN("app    42\n\t  4a f (/a)\n\napp    43\n\t  4b g (/a)\n"));
}

TEST(fold_load_fold_is_the_identity)
{
    struct buffer text = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random_profile profile = random_profile(seed);
        text.length = 0;
        random_append_perf(&text, &profile);
        struct outcome first = load(buffer_span(&text), UINT32_MAX, 0);
        assert_true(first.loaded);
        const char *folded = buffer_string(&first.folded);
        check_loads_as(span_of(folded), UINT32_MAX, 0, folded);
        buffer_free(&first.folded);
    }
    buffer_free(&text);
}

TEST(folded_lines_are_sorted_and_keep_the_total)
{
    struct buffer text = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random_profile profile = random_profile(seed);
        text.length = 0;
        random_append_folded(&text, &profile);
        struct outcome outcome = load(buffer_span(&text), UINT32_MAX, 0);
        uint64_t total = 0;
        struct span previous = SPAN("");
        for (struct span rest = buffer_span(&outcome.folded); rest.length;) {
            struct span line = span_take_line(&rest);
            uint64_t weight = 0;
            assert_true(span_compare(previous, line) < 0);
            previous = line;
            assert_true(span_to_u64(span_take_last_word(&line), &weight));
            total += weight;
        }
        assert_int_equal(total, random_total(&profile));
        buffer_free(&outcome.folded);
    }
    buffer_free(&text);
}

/* Cuts */

#define FIRST \
    "app 42 [001] 5.000001:        100 cycles: \n\t  4a one+0x1 (/a)\n\t  4b main (/a)\n\n"
#define HEADER "app 42 [001] 5.000002:        200 cycles: \n"
#define SECOND HEADER "\t  4c two(int)+0x1 (/opt/a (x86))\n\t  4b main (/a)\n\n"

/* A plain text that stops after a whole line, with or without its line end, may be complete. */
static bool is_within_line(struct span text, size_t length)
{
    return text.data[length - 1] != '\n' && text.data[length] != '\n';
}

static void check_cuts_in_lines(struct span text, size_t from, const char *expected)
{
    for (size_t length = from + 1; length < text.length; length++) {
        struct outcome outcome = load(span_head(text, length), UINT32_MAX, 0);
        bool warned = outcome.warnings == 1 && span_is(buffer_span(&outcome.folded), expected);
        if (is_within_line(text, length) && !warned)
            fail_msg("after '%.*s': %s", (int)length, text.data, buffer_string(&outcome.folded));
        assert_true(outcome.loaded);
        buffer_free(&outcome.folded);
    }
}

TEST(a_sample_cut_within_a_line_is_dropped_with_a_warning)
{
    check_cuts_in_lines(SPAN(FIRST SECOND), strlen(FIRST), "app;main;one 100\n");
}

TEST(so_is_a_cut_sample_of_one_line)
{
    struct span text = SPAN("app 42 5.000001:        100 cycles:            401a2b one+0x1 (/a)\n"
                            "app 42 5.000002:        200 cycles:            401a2c two+0x1 (/a)\n");
    check_cuts_in_lines(text, text.length / 2, "app;one 100\n");
}

TEST(so_is_a_folded_stack_cut_before_its_weight)
{
    check_cuts_in_lines(SPAN("main;one 1\nmain;two;three 2\n"), strlen("main;one 1\n"),
                        "main;one 1\n");
}

TEST(gzip_cut_at_any_byte_gives_whole_samples_and_a_warning)
{
#ifdef HAVE_ZLIB
    struct buffer compressed = {0};
    encode_gzip(&compressed, SPAN(FIRST SECOND));
    for (size_t length = 0; length < compressed.length; length++) {
        struct outcome outcome = load(span_head(buffer_span(&compressed), length), UINT32_MAX, 0);
        struct span rest = buffer_span(&outcome.folded);
        assert_int_equal(span_drop_prefix(&rest, "app;main;one 100\n"), outcome.loaded);
        span_drop_prefix(&rest, "app;main;two 200\n");
        assert_span(rest, "");
        assert_int_equal(outcome.warnings, outcome.loaded);
        assert_true(outcome.loaded || length < compressed.length - 8);
        buffer_free(&outcome.folded);
    }
    buffer_free(&compressed);
#else
    skip();
#endif
}

/* A pprof profile with one type, and `count` samples of one location. */
static void append_pprof(struct buffer *out, size_t count)
{
    buffer_append(out, SPAN("\x0a\x04\x08\x01\x10\x02"));
    for (size_t i = 0; i < count; i++)
        buffer_append(out, SPAN("\x12\x04\x08\x01\x10\x01"));
    buffer_append(out, SPAN("\x22\x04\x08\x01\x18\x07\x32\x00\x32\x07samples\x32\x05"
                            "count"));
}

TEST(a_binary_reader_works_in_steps_and_can_be_stopped_between_them)
{
    enum {
        COUNT = 500000
    };
    struct buffer bytes = {0};
    struct builder builder;
    struct stream stream;
    struct error error;
    append_pprof(&bytes, COUNT);
    builder_init(&builder, ALL_DETAIL);
    struct reader_context context = {.builder = &builder,
                                     .options = &(struct read_options){0},
                                     .input = builder_add_input(&builder, "test", SIDE_MAIN)};
    stream_open(&stream, source_in_blocks(buffer_span(&bytes), SOURCE_BLOCK, 0), context);

    while (!builder_has_samples(&builder))
        assert_in_range(stream_step(&stream, &error), LOAD_MORE, LOAD_WAIT);
    double share = stream.context.share;
    assert_int_equal(stream_step(&stream, &error), LOAD_MORE);
    assert_true(stream.context.share > share && stream.context.share < 1);
    stream_stop(&stream);
    assert_in_range(builder.profile.total[SIDE_MAIN], 1, COUNT / 4);

    stream_close(&stream);
    builder_free(&builder);
    buffer_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_binary_reader_works_in_steps_and_can_be_stopped_between_them),
        cmocka_unit_test(any_split_of_random_input_gives_the_same_tree),
        cmocka_unit_test(any_split_of_a_misleading_start_gives_the_same_tree),
        cmocka_unit_test(fold_load_fold_is_the_identity),
        cmocka_unit_test(folded_lines_are_sorted_and_keep_the_total),
        cmocka_unit_test(a_sample_cut_within_a_line_is_dropped_with_a_warning),
        cmocka_unit_test(so_is_a_cut_sample_of_one_line),
        cmocka_unit_test(so_is_a_folded_stack_cut_before_its_weight),
        cmocka_unit_test(gzip_cut_at_any_byte_gives_whole_samples_and_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
