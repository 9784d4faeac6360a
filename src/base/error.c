#include "base/error.h"

#include <stdio.h>

static void store(struct error *error, struct buffer *text)
{
    snprintf(error->text, sizeof error->text, "%s", buffer_string(text));
    buffer_free(text);
}

void error_set(struct error *error, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    store(error, &text);
}

void error_locate(struct error *error, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    buffer_printf(&text, ": %s", error->text);
    store(error, &text);
}
