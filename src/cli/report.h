/* Messages for the user, on standard error. */
#ifndef NCFLAME_CLI_REPORT_H
#define NCFLAME_CLI_REPORT_H

#include "base/buffer.h"

/* Writes one line, with any unprintable bytes in it escaped. */
void report(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same for a line that another program wrote. */
void report_quote(struct span line);

/* Shows a line that the next one replaces; an empty one removes it. Only on a terminal. */
void report_progress(const char *text);

#endif
