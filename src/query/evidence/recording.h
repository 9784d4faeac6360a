/* How an input was recorded and read, so that a remedy asks for nothing that has been done. */
#ifndef NCFLAME_QUERY_EVIDENCE_RECORDING_H
#define NCFLAME_QUERY_EVIDENCE_RECORDING_H

#include "query/selection.h"

/* The first input in use; one of which nothing is known if there is none. */
const struct input *first_input(const struct selection *selection);

/* Whether the recorder's command has this option, with or without a value joined to it. */
bool recorded_with(const struct input *input, const char *option);

/* Whether that command, or the recorded one within it, holds this text. */
bool command_holds(const struct input *input, const char *text);

/* Whether ncflame named its code from the programs' files, so that --symfs applies. */
bool is_named_from_files(const struct input *input);

#endif
