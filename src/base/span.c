#include "base/span.h"
#include <stdlib.h>

int span_compare(struct span a, struct span b)
{
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static size_t offset_of(struct span text, const char *found)
{
    return found ? (size_t)(found - text.data) : NOT_FOUND;
}

size_t span_find(struct span text, const char *needle)
{
    if (text.length == 0)
        return NOT_FOUND;
    return offset_of(text, memmem(text.data, text.length, needle, strlen(needle)));
}

size_t span_find_last_byte(struct span text, char byte)
{
    return text.length ? offset_of(text, memrchr(text.data, byte, text.length)) : NOT_FOUND;
}

bool span_contains(struct span text, const char *needle)
{
    return span_find(text, needle) != NOT_FOUND;
}

struct span span_take_field(struct span *rest, char separator)
{
    struct span field = span_head(*rest, span_find_byte(*rest, separator));
    *rest = span_from(*rest, field.length + 1);
    return field;
}

struct span span_take_line(struct span *rest)
{
    struct span line = span_take_field(rest, '\n');
    while (line.length && line.data[line.length - 1] == '\r')
        line.length--;
    return line;
}

struct span span_basename(struct span path)
{
    size_t slash = span_find_last_byte(path, '/');
    return slash == NOT_FOUND ? path : span_from(path, slash + 1);
}

bool span_to_u64(struct span digits, uint64_t *value)
{
    enum {
        SAFE_DIGITS = 19
    };
    uint64_t sum = 0;
    for (size_t i = 0; i < digits.length; i++) {
        uint64_t digit = (uint8_t)(digits.data[i] - '0');
        if (digit > 9 || (i >= SAFE_DIGITS && sum > (UINT64_MAX - digit) / 10))
            return false;
        sum = sum * 10 + digit;
    }
    *value = sum;
    return digits.length > 0;
}

bool span_hex_to_u64(struct span digits, uint64_t *value)
{
    /* strtoull() would need a copy, and is much of the time that kallsyms takes. */
    static const uint8_t plus_one[UINT8_MAX + 1] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
    if (digits.length == 0 || digits.length > 16)
        return false;
    uint64_t number = 0;
    for (size_t i = 0; i < digits.length; i++) {
        unsigned digit = plus_one[(uint8_t)digits.data[i]];
        if (digit == 0)
            return false;
        number = number * 16 + digit - 1;
    }
    *value = number;
    return true;
}
