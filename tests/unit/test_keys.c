#include "support.h"

#include "tui/keymap.h"

/* Decodes bytes that must make one key, and only once they are all there. */
static struct key decode(const char *text)
{
    struct span bytes = span_of(text);
    struct key key;
    for (size_t length = 0; length < bytes.length; length++)
        assert_int_equal(key_decode(span_head(bytes, length), false, &key), 0);
    assert_int_equal(key_decode(bytes, false, &key), bytes.length);
    return key;
}

static void check_mouse(const char *text, uint32_t code, int x, int y)
{
    struct key key = decode(text);
    assert_int_equal(key.code, code);
    assert_int_equal(key.x, x);
    assert_int_equal(key.y, y);
}

TEST(characters_stand_for_themselves)
{
    assert_int_equal(decode("q").code, 'q');
    assert_int_equal(decode("解").code, U'解');
    assert_int_equal(decode("\003").code, CONTROL('c'));
}

TEST(each_terminal_has_its_own_spelling)
{
    static const struct {
        uint32_t code;
        const char *spellings[5];
    } keys[] = {
        {INPUT_ENTER, {"\r", "\n", "\033OM"}},
        {INPUT_BACKSPACE, {"\177", "\b"}},
        {INPUT_UP, {"\033[A", "\033OA", "\033[1;5A"}},
        {INPUT_LEFT, {"\033[D", "\033OD"}},
        {INPUT_HOME, {"\033[H", "\033OH", "\033[1~", "\033[7~"}},
        {INPUT_END, {"\033[F", "\033OF", "\033[4~", "\033[8~"}},
        {INPUT_PAGE_DOWN, {"\033[6~", "\033[6;2~"}},
        {INPUT_BACK_TAB, {"\033[Z"}},
        {INPUT_F1, {"\033OP", "\033[11~", "\033[[A", "\033[11^"}},
        {INPUT_DELETE, {"\033[3~", "\033[3$", "\033[3^", "\033[3@"}},
        {INPUT_RIGHT, {"\033[C", "\033[c", "\033Oc"}},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        for (const char *const *spelling = keys[i].spellings; *spelling; spelling++)
            assert_int_equal(decode(*spelling).code, keys[i].code);
    }
}

TEST(unknown_sequences_are_swallowed_whole)
{
    assert_int_equal(decode("\033[24~").code, INPUT_NOTHING);
    assert_int_equal(decode("\033[[B").code, INPUT_NOTHING);
    assert_int_equal(decode("\033[?62;1c").code, INPUT_NOTHING);
}

TEST(a_sequence_leaves_the_next_key_alone)
{
    static const char *const inputs[] = {
        "\033[2$q", "\033[3$q", "\033[8$q", "\033[23$q", "\033[[Eq", "\033[[\003", "\033[?1;2$yq",
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct key key;
        assert_int_equal(key_decode(span_of(inputs[i]), false, &key), strlen(inputs[i]) - 1);
    }
}

TEST(escape_is_a_key_once_nothing_continues_it)
{
    struct key key;
    assert_int_equal(key_decode(SPAN("\033"), true, &key), 1);
    assert_int_equal(key.code, INPUT_ESCAPE);
    assert_int_equal(key_decode(SPAN("\033q"), false, &key), 1);
    assert_int_equal(key.code, INPUT_ESCAPE);
}

TEST(mouse_reports_count_from_zero)
{
    check_mouse("\033[<0;300;7M", INPUT_PRESS, 299, 6);
    check_mouse("\033[<0;1;1m", INPUT_RELEASE, 0, 0);
    check_mouse("\033[<32;2;3M", INPUT_DRAG, 1, 2);
    check_mouse("\033[<64;2;3M", INPUT_WHEEL_UP, 1, 2);
    check_mouse("\033[<81;2;3M", INPUT_WHEEL_DOWN, 1, 2);
    check_mouse("\033[M \xf0%", INPUT_PRESS, 207, 4);
}

TEST(stale_bytes_never_get_stuck)
{
    static const char alphabet[] = "\033\033[[O<;19M~Aq\003\xe8\xa7";
    struct random random = {1};
    for (int round = 0; round < 20000; round++) {
        char bytes[8];
        struct key key;
        size_t length = 1 + random_below(&random, sizeof bytes);
        for (size_t i = 0; i < length; i++)
            bytes[i] = alphabet[random_below(&random, sizeof alphabet - 1)];
        assert_in_range(key_decode((struct span){bytes, length}, true, &key), 1, length);
    }
}

TEST(no_key_has_two_actions)
{
    for (enum action action = ACTION_NONE; action < ACTIONS; action++) {
        const uint32_t *codes = action_at(action)->keys;
        for (size_t i = 0; i < MAX_ACTION_KEYS && codes[i]; i++)
            assert_int_equal(action_of_key((struct key){.code = codes[i]}), action);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(characters_stand_for_themselves),
        cmocka_unit_test(each_terminal_has_its_own_spelling),
        cmocka_unit_test(unknown_sequences_are_swallowed_whole),
        cmocka_unit_test(a_sequence_leaves_the_next_key_alone),
        cmocka_unit_test(escape_is_a_key_once_nothing_continues_it),
        cmocka_unit_test(mouse_reports_count_from_zero),
        cmocka_unit_test(stale_bytes_never_get_stuck),
        cmocka_unit_test(no_key_has_two_actions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
