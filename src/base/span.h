/* Byte strings that are not owned. They may hold any byte and need not end in NUL. */
#ifndef NCFLAME_BASE_SPAN_H
#define NCFLAME_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
    const char *data;
    size_t length;
};

#define SPAN(literal) ((struct span){"" literal, sizeof(literal) - 1})

/* The two arguments of printf's "%.*s". */
#define SPAN_ARGS(span) (int)(span).length, (span).data

/* What the searches below return when they find nothing. */
#define NOT_FOUND SIZE_MAX

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_hex_digit(char c)
{
    /* Without branches, which would be mispredicted on the digits of an address. */
    return ((uint8_t)(c - '0') < 10) | ((uint8_t)((c | 0x20) - 'a') < 6);
}

static inline bool is_letter(char c)
{
    return (uint8_t)((c | 0x20) - 'a') < 26;
}

/* With a literal `set`, this becomes a few comparisons. */
static inline bool is_one_of(char c, const char *set)
{
    bool found = false;
    size_t count = strlen(set);
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        found |= set[i] == c;
    return found;
}

/* A C string as a span; NULL is the empty one. */
static inline struct span span_of(const char *text)
{
    return text ? (struct span){text, strlen(text)} : SPAN("");
}

/* The first `length` bytes, or all there are. */
static inline struct span span_head(struct span text, size_t length)
{
    return (struct span){text.data, length < text.length ? length : text.length};
}

/* What follows the first `offset` bytes, if anything. */
static inline struct span span_from(struct span text, size_t offset)
{
    size_t skipped = offset < text.length ? offset : text.length;
    return (struct span){skipped ? text.data + skipped : text.data, text.length - skipped};
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool span_is(struct span text, const char *other)
{
    return span_equal(text, span_of(other));
}

static inline bool span_starts(struct span text, const char *prefix)
{
    return span_is(span_head(text, strlen(prefix)), prefix);
}

static inline bool span_ends(struct span text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.length >= length && span_is(span_from(text, text.length - length), suffix);
}

/* Remove the prefix or suffix if it is there, and say whether it was. */
static inline bool span_drop_prefix(struct span *text, const char *prefix)
{
    if (!span_starts(*text, prefix))
        return false;
    *text = span_from(*text, strlen(prefix));
    return true;
}

static inline bool span_drop_suffix(struct span *text, const char *suffix)
{
    if (!span_ends(*text, suffix))
        return false;
    text->length -= strlen(suffix);
    return true;
}

/* Bytewise order, as memcmp gives it. */
int span_compare(struct span a, struct span b);

static inline size_t span_find_byte(struct span text, char byte)
{
    const char *found = text.length ? memchr(text.data, byte, text.length) : NULL;
    return found ? (size_t)(found - text.data) : NOT_FOUND;
}

size_t span_find(struct span text, const char *needle);
size_t span_find_last_byte(struct span text, char byte);
bool span_contains(struct span text, const char *needle);

/* How many bytes at the start pass `test`; whether there are some and all of them do. */
static inline size_t span_count(struct span text, bool (*test)(char))
{
    size_t count = 0;
    while (count < text.length && test(text.data[count]))
        count++;
    return count;
}

static inline bool span_all(struct span text, bool (*test)(char))
{
    return text.length > 0 && span_count(text, test) == text.length;
}

/* Without spaces and tabs at the start, the end, or both. */
static inline struct span span_trim_start(struct span text)
{
    return span_from(text, span_count(text, is_blank));
}

static inline struct span span_trim_end(struct span text)
{
    while (text.length && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

static inline struct span span_trim(struct span text)
{
    return span_trim_end(span_trim_start(text));
}

/* Takes what precedes the first `separator` off `rest`, and the separator too. */
struct span span_take_field(struct span *rest, char separator);

/* Take the first or last blank-separated word off `rest`; empty when there is none. */
static inline struct span span_take_word(struct span *rest)
{
    struct span text = span_trim_start(*rest);
    size_t length = 0;
    while (length < text.length && !is_blank(text.data[length]))
        length++;
    *rest = span_from(text, length);
    return span_head(text, length);
}

static inline struct span span_take_last_word(struct span *rest)
{
    struct span text = span_trim_end(*rest);
    size_t start = text.length;
    while (start > 0 && !is_blank(text.data[start - 1]))
        start--;
    *rest = span_head(text, start);
    return span_from(text, start);
}

/* Takes one line off `rest`, and returns it without its LF or CRLF. */
struct span span_take_line(struct span *rest);

/* What follows the last slash. */
struct span span_basename(struct span path);

/* Parses decimal digits. False for anything else, and for overflow. */
bool span_to_u64(struct span digits, uint64_t *value);

/* The same for hexadecimal digits, without "0x". */
bool span_hex_to_u64(struct span digits, uint64_t *value);

#endif
