/*
 * Untrusted bytes as they appear on a terminal. A byte that is not part of a printable character
 * (a control, a bidirectional override, invalid UTF-8) appears as the four columns "\xNN".
 */
#ifndef NCFLAME_BASE_TEXT_H
#define NCFLAME_BASE_TEXT_H

#include "base/buffer.h"

struct glyph {
    uint32_t code; /* the character, or the byte to escape */
    uint8_t bytes;
    uint8_t width; /* in columns; zero for a combining mark */
    bool escaped;
};

/*
 * Selects a UTF-8 locale for character widths, even if the user's is missing or is not UTF-8.
 * Returns whether the user's terminal can be taken to show UTF-8.
 */
bool text_set_locale(void);

/* Decodes the first character and returns its length in bytes, or 0 if it is not valid UTF-8. */
size_t utf8_decode(struct span text, uint32_t *code);
void utf8_append(struct buffer *out, uint32_t code);

/* The first glyph of `text`, which must not be empty. */
struct glyph text_glyph(struct span text);

/* An ASCII replacement for any character: a look-alike for the interface's symbols, else '?'. */
char text_ascii(uint32_t code);

int text_width(struct span text);

/* The longest start or end of `text` that fits in `columns`. */
struct span text_head(struct span text, int columns);
struct span text_tail(struct span text, int columns);

/* Appends `text` with its unprintable bytes escaped. */
void text_append_safe(struct buffer *out, struct span text);

/* Appends `text`, or if it is wider than `columns` its start and an ellipsis. */
void text_append_cut(struct buffer *out, struct span text, int columns);

/* Takes the next line of at most `columns` off `rest`, breaking at a space where there is one. */
struct span text_wrap(struct span *rest, int columns);

#endif
