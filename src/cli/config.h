/* The user's config file: presentation options for the browser, one to a line. */
#ifndef NCFLAME_CLI_CONFIG_H
#define NCFLAME_CLI_CONFIG_H

#include "cli/request.h"

/* A missing file is not an error. The request borrows its strings from `texts`. */
bool config_apply(struct request *request, struct arena *texts, struct error *error);

#endif
