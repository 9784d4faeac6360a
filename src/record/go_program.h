/* Tells before a recording starts whether it will be of a Go program. */
#ifndef NCFLAME_RECORD_GO_PROGRAM_H
#define NCFLAME_RECORD_GO_PROGRAM_H

#include <stdbool.h>

/* Also if a shell, its script, or a wrapper such as env names one. `command` ends with NULL. */
bool go_program_in_command(const char *const *command);

/* `pids` are separated by commas. */
bool go_program_in_processes(const char *pids);

#endif
