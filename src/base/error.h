/* Errors are returned with their message, and printed in one place. */
#ifndef NCFLAME_BASE_ERROR_H
#define NCFLAME_BASE_ERROR_H

#include "base/buffer.h"

struct error {
    char text[1024];
};

void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prefixes the message with a location and ": ". */
void error_locate(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the message and evaluates to false: `return FAIL(error, "why");` */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

#endif
