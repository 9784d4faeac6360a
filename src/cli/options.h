/* The option table. Parsing, help, the manual page and completions all read it. */
#ifndef NCFLAME_CLI_OPTIONS_H
#define NCFLAME_CLI_OPTIONS_H

#include "cli/option_entry.h"

#define FOR(command) (1U << (command))
#define REQUEST_FIELD(member) offsetof(struct request, member)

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
