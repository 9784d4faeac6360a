/* A row of the option table. */
#ifndef NCFLAME_CLI_OPTION_ENTRY_H
#define NCFLAME_CLI_OPTION_ENTRY_H

#include "cli/request.h"

struct option_entry {
    const char *heading; /* starts a group; NULL continues one */
    const char *name;
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;  /* NULL for an alias of the option before it */

    /* Stores the value. On failure `error` gives the cause, and the caller names the option. */
    bool (*apply)(const struct option_entry *option, struct request *request, const char *value,
                  struct error *error);
    size_t field; /* the offset in the request of what it sets */

    /* The values that it takes, by index, then NULL. NULL if it takes any. */
    const char *(*choice)(size_t index);

    int parameter;     /* for `apply` */
    unsigned commands; /* FOR() each command that accepts it; 0 for all */
    char letter;
    const char *optional; /* for one without `value`: what help calls one that may follow "=" */
};

#endif
