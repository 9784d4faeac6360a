/* Failures travel up with their explanation, and are shown in one place. */
#ifndef NCFLAME_BASE_ERROR_H
#define NCFLAME_BASE_ERROR_H

#include "base/buffer.h"

struct error {
    char text[1024];
};

void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts the place, followed by ": ", before the cause that `error` holds. */
void error_locate(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the explanation and is false: `return FAIL(error, "why");` */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

#endif
