/* A growing array of bytes. All zeros is the empty buffer. */
#ifndef NCFLAME_BASE_BUFFER_H
#define NCFLAME_BASE_BUFFER_H

#include <stdarg.h>

#include "base/span.h"

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

static inline struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer->data ? buffer->data : "", buffer->length};
}

/* Makes room for `extra` more bytes and returns where they go. The caller adds to the length. */
char *buffer_reserve(struct buffer *buffer, size_t extra);

/* `text` must not point into the buffer. */
void buffer_append(struct buffer *buffer, struct span text);
void buffer_set(struct buffer *buffer, struct span text);

void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_byte(struct buffer *buffer, char byte);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Adds `separator` unless the buffer is empty. */
void buffer_separate(struct buffer *buffer, const char *separator);

/* Replaces `length` bytes at `offset` with `text`. */
void buffer_splice(struct buffer *buffer, size_t offset, size_t length, struct span text);

/* Replaces each `from` byte with `to`. */
void buffer_replace(struct buffer *buffer, char from, char to);

/* The content as a C string, valid until the next change. */
const char *buffer_string(struct buffer *buffer);

void buffer_free(struct buffer *buffer);

#endif
