#ifndef NCFLAME_CLI_HELP_H
#define NCFLAME_CLI_HELP_H

#include "cli/request.h"
#include "output/sink.h"

void help_write(struct sink *sink, enum command command);

#endif
