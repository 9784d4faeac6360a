#include "base/span.h"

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

size_t span_find_byte(struct span text, char byte)
{
    return text.length ? offset_of(text, memchr(text.data, byte, text.length)) : NOT_FOUND;
}

size_t span_find_last_byte(struct span text, char byte)
{
    return text.length ? offset_of(text, memrchr(text.data, byte, text.length)) : NOT_FOUND;
}

bool span_contains(struct span text, const char *needle)
{
    return span_find(text, needle) != NOT_FOUND;
}

struct span span_trim_start(struct span text)
{
    return span_from(text, span_count(text, is_blank));
}

struct span span_trim_end(struct span text)
{
    while (text.length && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

struct span span_trim(struct span text)
{
    return span_trim_end(span_trim_start(text));
}

struct span span_take_field(struct span *rest, char separator)
{
    struct span field = span_head(*rest, span_find_byte(*rest, separator));
    *rest = span_from(*rest, field.length + 1);
    return field;
}

struct span span_take_word(struct span *rest)
{
    struct span text = span_trim_start(*rest);
    size_t length = 0;
    while (length < text.length && !is_blank(text.data[length]))
        length++;
    *rest = span_from(text, length);
    return span_head(text, length);
}

struct span span_take_last_word(struct span *rest)
{
    struct span text = span_trim_end(*rest);
    size_t start = text.length;
    while (start > 0 && !is_blank(text.data[start - 1]))
        start--;
    *rest = span_head(text, start);
    return span_from(text, start);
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
    uint64_t sum = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (!is_digit(digits.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, (uint64_t)(digits.data[i] - '0'), &sum))
            return false;
    }
    *value = sum;
    return digits.length > 0;
}
