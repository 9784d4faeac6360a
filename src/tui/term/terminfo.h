/* A built-in terminfo entry, for a terminal that the database lacks or a system without one. */
#ifndef NCFLAME_TUI_TERM_TERMINFO_H
#define NCFLAME_TUI_TERM_TERMINFO_H

#define TERMINFO_NAME "ncflame"

/*
 * Lets curses load TERMINFO_NAME, made to suit the terminal called `term`, which may be NULL.
 * This changes the environment, so pass the result to terminfo_restore_env() once it is loaded.
 */
char *terminfo_set_env(const char *term);
void terminfo_restore_env(char *saved);

#endif
