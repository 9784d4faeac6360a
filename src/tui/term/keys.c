/*
 * Curses decodes only what the terminfo entry lists, and entries are often wrong for the terminal
 * at the far end of SSH, tmux or a serial line; the rest of a sequence then arrives as keys.
 */
#include "tui/term/keys.h"

#include "base/memory.h"
#include "base/text.h"

static struct key mouse_key(int buttons, int x, int y, bool released)
{
    enum {
        MODIFIERS = 4 | 8 | 16,
        MOTION = 32,
        WHEEL = 64,
        ANY_RELEASED = 3,
    };
    struct key key = {INPUT_NOTHING, x - 1, y - 1};
    buttons &= ~MODIFIERS;
    if (buttons == WHEEL || buttons == WHEEL + 1)
        key.code = buttons == WHEEL ? INPUT_WHEEL_UP : INPUT_WHEEL_DOWN;
    else if (buttons == ANY_RELEASED || (buttons == 0 && released))
        key.code = INPUT_RELEASE;
    else if (buttons == 0 || buttons == MOTION)
        key.code = buttons ? INPUT_DRAG : INPUT_PRESS;
    return key;
}

static int take_parameter(struct span *parameters)
{
    uint64_t value = 0;
    span_to_u64(span_take_field(parameters, ';'), &value);
    return (int)MIN(value, UINT16_MAX);
}

static uint32_t numbered_key(int number)
{
    static const uint32_t codes[] = {
        [1] = INPUT_HOME,      [3] = INPUT_DELETE, [4] = INPUT_END, [5] = INPUT_PAGE_UP,
        [6] = INPUT_PAGE_DOWN, [7] = INPUT_HOME,   [8] = INPUT_END, [11] = INPUT_F1,
    };
    return (size_t)number < COUNT_OF(codes) ? codes[number] : INPUT_NOTHING;
}

static struct key sequence_key(struct span parameters, char final)
{
    static const uint32_t codes[] = {
        ['A'] = INPUT_UP,       ['B'] = INPUT_DOWN, ['C'] = INPUT_RIGHT, ['D'] = INPUT_LEFT,
        ['F'] = INPUT_END,      ['H'] = INPUT_HOME, ['M'] = INPUT_ENTER, ['P'] = INPUT_F1,
        ['Z'] = INPUT_BACK_TAB, ['a'] = INPUT_UP,   ['b'] = INPUT_DOWN,  ['c'] = INPUT_RIGHT,
        ['d'] = INPUT_LEFT,
    };
    if (span_drop_prefix(&parameters, "<")) {
        int buttons = take_parameter(&parameters);
        int x = take_parameter(&parameters);
        return mouse_key(buttons, x, take_parameter(&parameters), final == 'm');
    }
    if (span_starts(parameters, "?") || span_starts(parameters, ">"))
        return (struct key){.code = INPUT_NOTHING}; /* a report */
    if (is_one_of(final, "~$^@")) /* the last three are rxvt's, with Shift, Ctrl or both */
        return (struct key){.code = numbered_key(take_parameter(&parameters))};
    return (struct key){.code = (uint8_t) final < COUNT_OF(codes) ? codes[(uint8_t) final] : 0};
}

static bool is_parameter_byte(char c)
{
    return c >= ' ' && c < '@';
}

/* Where the final byte is. rxvt ends a key's number with '$', which by the standard ends nothing.
 */
static size_t find_final(struct span bytes)
{
    size_t digits = span_count(span_from(bytes, 2), is_digit);
    if (digits && span_starts(span_from(bytes, 2 + digits), "$"))
        return 2 + digits;
    return 2 + span_count(span_from(bytes, 2), is_parameter_byte);
}

/* The Linux console sends "ESC [ [ A" to "ESC [ [ E" for F1 to F5. */
static size_t decode_console_key(struct span bytes, struct key *key)
{
    if (bytes.length < 4)
        return 0;
    key->code = bytes.data[3] == 'A' ? INPUT_F1 : INPUT_NOTHING;
    return bytes.data[3] < ' ' ? 3 : 4;
}

/* Returns 0 if the sequence is not all there. */
static size_t decode_escape(struct span bytes, struct key *key)
{
    if (bytes.length < 2)
        return 0;
    if (bytes.data[1] != '[' && bytes.data[1] != 'O') {
        key->code = INPUT_ESCAPE;
        return 1;
    }
    if (span_starts(bytes, "\033[M")) {
        if (bytes.length < 6)
            return 0;
        const uint8_t *report = (const uint8_t *)bytes.data + 3;
        *key = mouse_key(report[0] - ' ', report[1] - ' ', report[2] - ' ', false);
        return 6;
    }
    if (span_starts(bytes, "\033[["))
        return decode_console_key(bytes, key);
    size_t end = find_final(bytes);
    if (end == bytes.length)
        return 0;
    if (bytes.data[end] < ' ')
        return end; /* interrupted by another key */
    *key = sequence_key(span_from(span_head(bytes, end), 2), bytes.data[end]);
    return end + 1;
}

size_t key_decode(struct span bytes, bool timed_out, struct key *key)
{
    *key = (struct key){INPUT_NOTHING, 0, 0};
    if (bytes.length == 0)
        return 0;
    if (bytes.data[0] == INPUT_ESCAPE) {
        size_t length = decode_escape(bytes, key);
        if (length || !timed_out)
            return length;
        key->code = bytes.length <= 2 ? INPUT_ESCAPE : INPUT_NOTHING;
        return bytes.length <= 2 ? 1 : bytes.length;
    }
    size_t length = utf8_decode(bytes, &key->code);
    if (length == 0)
        return timed_out || bytes.length >= 4 ? 1 : 0;
    if (key->code == '\n')
        key->code = INPUT_ENTER;
    else if (key->code == '\b')
        key->code = INPUT_BACKSPACE;
    return length;
}

void key_append_name(struct buffer *out, uint32_t code)
{
    static const struct {
        uint32_t code;
        const char *name;
    } names[] = {
        {INPUT_TAB, "Tab"},      {INPUT_ENTER, "Enter"},
        {INPUT_ESCAPE, "Esc"},   {INPUT_BACKSPACE, "Bksp"},
        {INPUT_UP, "Up"},        {INPUT_DOWN, "Down"},
        {INPUT_RIGHT, "Right"},  {INPUT_LEFT, "Left"},
        {INPUT_HOME, "Home"},    {INPUT_END, "End"},
        {INPUT_PAGE_UP, "PgUp"}, {INPUT_PAGE_DOWN, "PgDn"},
        {INPUT_F1, "F1"},        {INPUT_BACK_TAB, "Shift-Tab"},
        {' ', "Space"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].code == code) {
            buffer_add(out, names[i].name);
            return;
        }
    }
    if (code < ' ')
        buffer_printf(out, "Ctrl-%c", (char)(code + '@'));
    else
        utf8_append(out, code);
}
