#include "support.h"

#include "tui/widgets/editor.h"

#define UP "\033[A"
#define DOWN "\033[B"
#define RIGHT "\033[C"
#define LEFT "\033[D"
#define HOME "\033[H"
#define END "\033[F"
#define DELETE "\033[3~"
#define BACKSPACE "\177"
#define CTRL_K "\013"
#define CTRL_U "\025"
#define CTRL_W "\027"

/* `expected` shows the caret as '^'. */
static void check_typing(const struct history *history, const char *typed, const char *expected)
{
    struct editor editor = {0};
    editor_start(&editor, SPAN(""), history);
    for (struct span rest = span_of(typed); rest.length;) {
        struct key key;
        rest = span_from(rest, key_decode(rest, true, &key));
        editor_key(&editor, key);
    }
    buffer_splice(&editor.text, editor.caret, 0, SPAN("^"));
    assert_span(buffer_span(&editor.text), expected);
    editor_free(&editor);
}

TEST(text_goes_in_at_the_caret)
{
    check_typing(NULL, "wk" LEFT "al", "wal^k");
    check_typing(NULL, "alk" HOME "w" END "s", "walks^");
    check_typing(NULL, "a\tb", "ab^");
}

TEST(the_caret_stops_at_the_ends)
{
    check_typing(NULL, BACKSPACE LEFT DELETE RIGHT CTRL_W UP DOWN, "^");
    check_typing(NULL, "a" RIGHT DELETE, "a^");
    check_typing(NULL, "a" LEFT LEFT BACKSPACE, "^a");
}

TEST(characters_are_edited_whole)
{
    check_typing(NULL, "a解析" BACKSPACE, "a解^");
    check_typing(NULL, "解析ö" LEFT LEFT DELETE, "解^ö");
    check_typing(NULL, "解析" HOME RIGHT, "解^析");
}

TEST(words_and_ends_can_be_erased)
{
    check_typing(NULL, "read|write" CTRL_W, "read|^");
    check_typing(NULL, "one two  " CTRL_W, "one ^");
    check_typing(NULL, "abcd" LEFT CTRL_U, "^d");
    check_typing(NULL, "abcd" LEFT LEFT CTRL_K, "ab^");
}

TEST(history_keeps_the_draft)
{
    struct history history = {0};
    history_add(&history, "old");
    history_add(&history, "new");
    history_add(&history, "new");
    check_typing(&history, "draft" UP, "new^");
    check_typing(&history, "draft" UP UP, "old^");
    check_typing(&history, "draft" UP UP UP DOWN, "new^");
    check_typing(&history, "draft" UP DOWN DOWN, "draft^");
    ARRAY_FREE(history);
}

TEST(a_long_text_scrolls_to_the_caret)
{
    struct editor editor = {0};
    struct canvas canvas = {0};
    struct buffer row = {0};
    canvas_reset(&canvas, 5, 1, COLORS_NONE);
    struct pen pen = pen_in(&canvas, (struct region){0, 0, 5, 1}, 0);
    editor_start(&editor, SPAN("0123456789"), NULL);
    assert_int_equal(editor_draw(&editor, &pen), 4);
    canvas_append_row(&row, &canvas, 0, false);
    assert_span(buffer_span(&row), "6789");
    buffer_free(&row);
    canvas_free(&canvas);
    editor_free(&editor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_goes_in_at_the_caret),
        cmocka_unit_test(the_caret_stops_at_the_ends),
        cmocka_unit_test(characters_are_edited_whole),
        cmocka_unit_test(words_and_ends_can_be_erased),
        cmocka_unit_test(history_keeps_the_draft),
        cmocka_unit_test(a_long_text_scrolls_to_the_caret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
