#ifndef NCFLAME_CLI_PARSE_H
#define NCFLAME_CLI_PARSE_H

#include "cli/request.h"

void request_init(struct request *request);

/* Takes main's arguments, which override what is already set. Not thread-safe: it uses getopt. */
bool request_parse(struct request *request, int argc, char *const *argv, struct error *error);
void request_free(struct request *request);

#endif
