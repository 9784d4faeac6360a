/* The user's config file: options for the browser, and whose code is whose, one to a line. */
#ifndef NCFLAME_CLI_CONFIG_H
#define NCFLAME_CLI_CONFIG_H

#include "cli/request.h"

enum config_use {
    CONFIG_ALL,
    CONFIG_OWN_RULES, /* --own and --not-own; other lines are passed over, even wrong ones */
};

/* A missing file is not an error. The request borrows its strings from `texts`. */
bool config_apply(struct request *request, enum config_use use, struct arena *texts,
                  struct error *error);

#endif
