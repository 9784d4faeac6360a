#include "support.h"

#include "base/text.h"

static void check_safe(const char *text, const char *expected)
{
    struct buffer out = {0};
    text_append_safe(&out, span_of(text));
    assert_span(buffer_span(&out), expected);
    assert_int_equal(text_width(span_of(text)), text_width(buffer_span(&out)));
    buffer_free(&out);
}

static void check_cut(const char *text, int columns, const char *expected)
{
    struct buffer out = {0};
    text_append_cut(&out, span_of(text), columns);
    assert_span(buffer_span(&out), expected);
    buffer_free(&out);
}

TEST(width_is_in_columns)
{
    assert_int_equal(text_width(SPAN("")), 0);
    assert_int_equal(text_width(SPAN("größe")), 5);
    assert_int_equal(text_width(SPAN("解析")), 4);
    assert_int_equal(text_width(SPAN("🔥")), 2);
    assert_int_equal(text_width(SPAN("e\u0301")), 1);
    assert_int_equal(text_width(SPAN("▏…›×")), 4);
}

TEST(controls_are_escaped)
{
    struct buffer override = {0};
    utf8_append(&override, 0x202e); /* right-to-left */
    check_safe(buffer_string(&override), "\\xe2\\x80\\xae");
    check_safe("a\033[2J\t\n\177", "a\\x1b[2J\\x09\\x0a\\x7f");
    check_safe("\xc2\x9b", "\\xc2\\x9b");
    check_safe("größe 解析", "größe 解析");
    buffer_free(&override);
}

TEST(invalid_utf8_is_escaped)
{
    check_safe("\xff", "\\xff");
    check_safe("\xe8\xa7z", "\\xe8\\xa7z");
    check_safe("\xc0\x9b", "\\xc0\\x9b");
    check_safe("\xed\xa0\x80", "\\xed\\xa0\\x80");
    check_safe("\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80");
}

TEST(every_character_survives_encoding)
{
    struct buffer out = {0};
    for (uint32_t code = 0; code <= 0x10ffff; code = code == 0xd7ff ? 0xe000 : code + 1) {
        uint32_t decoded = 0;
        out.length = 0;
        utf8_append(&out, code);
        assert_int_equal(utf8_decode(buffer_span(&out), &decoded), out.length);
        assert_int_equal(decoded, code);
    }
    buffer_free(&out);
}

TEST(heads_and_tails_keep_characters_whole)
{
    assert_span(text_head(SPAN("a解析"), 4), "a解");
    assert_span(text_head(SPAN("e\u0301x"), 1), "e\u0301");
    assert_span(text_head(SPAN("a\033b"), 4), "a");
    assert_span(text_tail(SPAN("解析a"), 4), "析a");
    assert_span(text_tail(SPAN("abc"), 0), "");
}

TEST(a_cut_ends_in_an_ellipsis)
{
    check_cut("decode", 6, "decode");
    check_cut("decode", 5, "deco…");
    check_cut("解析する", 4, "解…");
    check_cut("decode", 1, "…");
    check_cut("decode", 0, "");
}

TEST(wrapping_prefers_spaces)
{
    struct span rest = SPAN("one two three unbreakable");
    assert_span(text_wrap(&rest, 7), "one two");
    assert_span(text_wrap(&rest, 7), "three");
    assert_span(text_wrap(&rest, 7), "unbreak");
    assert_span(text_wrap(&rest, 7), "able");
    assert_int_equal(rest.length, 0);
}

TEST(symbols_have_ascii_stand_ins)
{
    assert_int_equal(text_ascii(U'▏'), '|');
    assert_int_equal(text_ascii(U'×'), 'x');
    assert_int_equal(text_ascii(U'解'), '?');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(width_is_in_columns),
        cmocka_unit_test(controls_are_escaped),
        cmocka_unit_test(invalid_utf8_is_escaped),
        cmocka_unit_test(every_character_survives_encoding),
        cmocka_unit_test(heads_and_tails_keep_characters_whole),
        cmocka_unit_test(a_cut_ends_in_an_ellipsis),
        cmocka_unit_test(wrapping_prefers_spaces),
        cmocka_unit_test(symbols_have_ascii_stand_ins),
    };
    text_set_locale();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
