#ifndef NCFLAME_CLI_PARSE_H
#define NCFLAME_CLI_PARSE_H

#include "cli/request.h"

/* `arguments` ends with NULL and leaves out the program's name. Free the request either way. */
bool request_parse(struct request *request, const char *const *arguments, struct error *error);
void request_free(struct request *request);

#endif
