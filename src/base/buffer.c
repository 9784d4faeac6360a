#include "base/buffer.h"

#include <stdio.h>

#include "base/memory.h"

char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    size_t needed = buffer->length + extra + 1;
    if (!buffer->data || needed > buffer->capacity)
        buffer->data = array_grow(buffer->data, &buffer->capacity, needed, 1);
    return buffer->data + buffer->length;
}

void buffer_append(struct buffer *buffer, struct span text)
{
    if (text.length == 0)
        return;
    memcpy(buffer_reserve(buffer, text.length), text.data, text.length);
    buffer->length += text.length;
}

void buffer_set(struct buffer *buffer, struct span text)
{
    buffer->length = 0;
    buffer_append(buffer, text);
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, span_of(text));
}

void buffer_add_byte(struct buffer *buffer, char byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->length++;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    char small[256];
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(small, sizeof small, format, arguments);
    char *text = small;
    if (length < 0 || ((size_t)length >= sizeof small && vasprintf(&text, format, copy) < 0))
        memory_exhausted();
    va_end(copy);
    buffer_append(buffer, (struct span){text, (size_t)length});
    if (text != small)
        free(text);
}

void buffer_separate(struct buffer *buffer, const char *separator)
{
    if (buffer->length)
        buffer_add(buffer, separator);
}

void buffer_splice(struct buffer *buffer, size_t offset, size_t length, struct span text)
{
    buffer_reserve(buffer, text.length);
    char *start = buffer->data + offset;
    memmove(start + text.length, start + length, buffer->length - offset - length);
    if (text.length)
        memcpy(start, text.data, text.length);
    buffer->length = buffer->length - length + text.length;
}

void buffer_replace(struct buffer *buffer, char from, char to)
{
    for (size_t i = span_find_byte(buffer_span(buffer), from); i < buffer->length; i++) {
        if (buffer->data[i] == from)
            buffer->data[i] = to;
    }
}

const char *buffer_string(struct buffer *buffer)
{
    *buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
