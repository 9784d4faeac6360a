/* Keys and mouse reports, decoded from what any ANSI terminal sends. */
#ifndef NCFLAME_TUI_TERM_KEYS_H
#define NCFLAME_TUI_TERM_KEYS_H

#include "base/buffer.h"

#define CONTROL(letter) ((uint32_t)(letter)&0x1f)

/* Any other code is the Unicode character that was typed. */
enum key_code {
    INPUT_NOTHING = 0, /* an unknown or ignored sequence */
    INPUT_TAB = '\t',
    INPUT_ENTER = '\r',
    INPUT_ESCAPE = 0x1b,
    INPUT_BACKSPACE = 0x7f,
    INPUT_UP = 0x110000,
    INPUT_DOWN,
    INPUT_RIGHT,
    INPUT_LEFT,
    INPUT_HOME,
    INPUT_END,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_DELETE,
    INPUT_BACK_TAB,
    INPUT_F1,
    INPUT_WHEEL_UP, /* this and the following have a position */
    INPUT_WHEEL_DOWN,
    INPUT_PRESS,
    INPUT_DOUBLE_PRESS,
    INPUT_DRAG,
    INPUT_RELEASE,
};

struct key {
    uint32_t code;
    int x;
    int y;
};

static inline bool key_is_mouse(struct key key)
{
    return key.code >= INPUT_WHEEL_UP;
}

static inline bool key_is_text(struct key key)
{
    return key.code >= ' ' && key.code != INPUT_BACKSPACE && key.code < INPUT_UP;
}

/*
 * Decodes the first key of `bytes` and returns its length. Returns 0 if more bytes are needed,
 * unless the wait for them has `timed_out`.
 */
size_t key_decode(struct span bytes, bool timed_out, struct key *key);

/* Appends the name of a key, as help shows it. */
void key_append_name(struct buffer *out, uint32_t code);

#endif
