/* Suggestions for mistyped words. */
#ifndef NCFLAME_CLI_SUGGEST_H
#define NCFLAME_CLI_SUGGEST_H

#include "cli/request.h"

/* The name of the option or command that `word` most resembles, or NULL if none is close. */
const char *suggest_option(struct span word, enum command command);
const char *suggest_command(struct span word);

#endif
