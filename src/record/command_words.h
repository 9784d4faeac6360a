/* A shell's command line as a program and its arguments. */
#ifndef NCFLAME_RECORD_COMMAND_WORDS_H
#define NCFLAME_RECORD_COMMAND_WORDS_H

#include "base/arena.h"
#include "base/system/child.h"

/*
 * Splits a line that only runs a program, which spares a short command the shell's time. False if
 * it needs a shell. The words end with NULL, and lie in `texts`.
 */
bool command_words_split(struct arguments *words, const char *line, struct arena *texts);

/* Sets the words that give the line to a shell. */
void command_words_for_shell(struct arguments *words, const char *line);

#endif
