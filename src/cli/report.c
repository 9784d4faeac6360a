#include "cli/report.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

enum {
    PROGRESS_WIDTH = 70
};

void report(const char *format, ...)
{
    struct buffer text = {0};
    struct buffer safe = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    text_append_safe(&safe, buffer_span(&text));
    fprintf(stderr, "ncflame: %s\n", buffer_string(&safe));
    fflush(stderr);
    buffer_free(&text);
    buffer_free(&safe);
}

void report_quote(struct span line)
{
    struct buffer safe = {0};
    text_append_safe(&safe, line);
    fprintf(stderr, "  %s\n", buffer_string(&safe));
    fflush(stderr);
    buffer_free(&safe);
}

void report_progress(const char *text)
{
    if (!isatty(STDERR_FILENO))
        return;
    struct span shown = text_head(span_of(text), PROGRESS_WIDTH);
    struct buffer safe = {0};
    text_append_safe(&safe, shown);
    fprintf(stderr, "\r%s%*s\r", buffer_string(&safe), PROGRESS_WIDTH - text_width(shown), "");
    fflush(stderr);
    buffer_free(&safe);
}
