/* The option table. Parsing, help, the manual page and completions all read it. */
#ifndef NCFLAME_CLI_OPTIONS_H
#define NCFLAME_CLI_OPTIONS_H

#include "cli/request.h"

#define FOR(command) (1U << (command))
#define REQUEST_FIELD(member) offsetof(struct request, member)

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
};

/* The options in the order that help shows them, then NULL. */
const struct option_entry *option_at(size_t index);

/* These return NULL if there is none. An option of `command` has priority over its namesakes. */
const struct option_entry *option_by_name(struct span name, enum command command);
const struct option_entry *option_by_letter(char letter);

/* The first option that sets a REQUEST_FIELD; of those that share one, the one with `parameter`. */
const struct option_entry *option_by_field(size_t field);
const struct option_entry *option_by_parameter(size_t field, int parameter);

static inline bool option_is_alias(const struct option_entry *option)
{
    return option->help == NULL;
}

static inline bool option_applies_to(const struct option_entry *option, enum command command)
{
    return option->commands == 0 || (option->commands & FOR(command));
}

#endif
