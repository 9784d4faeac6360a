#ifndef NCFLAME_CLI_HELP_H
#define NCFLAME_CLI_HELP_H

#include "cli/request.h"
#include "output/sink.h"

void help_write(struct sink *sink, enum command command);

/* Appends "ncflame diff BEFORE AFTER". */
void help_append_usage(struct buffer *out, enum command command);

/* Appends the syntax of the option at `index` to `term`, and its description to `text`. */
void help_append_option(struct buffer *term, struct buffer *text, size_t index);

/* The version, and then the optional parts, built in or not. */
void help_write_version(struct sink *sink);

#endif
