/* Builds the command line that reopens a view. */
#ifndef NCFLAME_CLI_COMMAND_LINE_H
#define NCFLAME_CLI_COMMAND_LINE_H

#include "formats/format.h"
#include "render/presentation.h"

/* Appends a line that a shell reads back exactly, and that holds no control characters. */
void command_line_append(struct buffer *out, const struct profile *profile,
                         const struct read_options *read, const struct query *query,
                         const struct presentation *show);

#endif
