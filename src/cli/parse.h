#ifndef NCFLAME_CLI_PARSE_H
#define NCFLAME_CLI_PARSE_H

#include "cli/request.h"

void request_init(struct request *request);

/* `arguments` ends with NULL and leaves out the program's name. They override what is set. */
bool request_parse(struct request *request, const char *const *arguments, struct error *error);
void request_free(struct request *request);

#endif
