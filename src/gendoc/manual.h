/* Writes the manual page, the reference and the completions from the program's own tables. */
#ifndef NCFLAME_GENDOC_MANUAL_H
#define NCFLAME_GENDOC_MANUAL_H

#include "cli/commands.h"
#include "cli/options.h"

#define GENERATED_NOTICE "Written by 'make manual' from the tables in src/. Do not edit."

/* A markup language. In any text, `backquotes` enclose what the user types. */
struct markup {
    void (*begin)(void);
    void (*section)(const char *title);
    void (*subsection)(const char *title);
    void (*paragraph)(const char *text);
    void (*table)(const char *term_title, const char *text_title);
    void (*row)(const char *term, const char *text);
};

extern const struct markup man_markup;
extern const struct markup markdown_markup;

/* These write to standard output. */
void write_page(const struct markup *markup);
void write_bash(void);
void write_zsh(void);

/* Whether the value is the name of a file. */
static inline bool takes_file(const struct option_entry *option)
{
    return span_is(span_of(option->value), "FILE");
}

/* Whether the operands are a program to run and its arguments, instead of files. */
static inline bool takes_program(enum command command)
{
    return strstr(command_at(command)->operands, "COMMAND") != NULL;
}

#endif
