/*
 * Protocol buffers demand UTF-8, but a name or a path may hold any bytes. An export with such a
 * string spells them "\xNN", and has a comment that says so.
 */
#ifndef NCFLAME_FORMATS_PPROF_ESCAPE_H
#define NCFLAME_FORMATS_PPROF_ESCAPE_H

#include "base/buffer.h"

#define ESCAPED_COMMENT "#ncflame escaped: 1"

bool pprof_needs_escape(struct span text);

/* Appends `text`. Escapes the bytes that are not UTF-8, and each backslash before an "x". */
void pprof_escape(struct buffer *out, struct span text);

/* Undoes that in place, and returns the new length. */
size_t pprof_unescape(char *text, size_t length);

#endif
