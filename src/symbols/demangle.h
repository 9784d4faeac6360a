#ifndef NCFLAME_SYMBOLS_DEMANGLE_H
#define NCFLAME_SYMBOLS_DEMANGLE_H

#include "base/buffer.h"

/* Appends a symbol's name as perf shows it: that of the source, without parameters. */
void demangle_append(struct buffer *out, const char *symbol);

#endif
