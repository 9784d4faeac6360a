/* The completion for zsh. */
#include <stdio.h>

#include "gendoc/manual.h"

/* Writes text for the inside of single quotes, with a backslash before any of `special`. */
static void put_quoted(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", stdout);
        else if (is_one_of(*text, special))
            putchar('\\');
        putchar(*text);
    }
}

/* Writes the part of an _arguments spec that follows the option's name. */
static void write_spec_tail(const struct option_entry *option)
{
    putchar('[');
    put_quoted(option->help, "\\[]");
    putchar(']');
    if (option->value) {
        putchar(':');
        put_quoted(option->value, "\\:");
        fputs(takes_file(option) ? ":_files" : option->choice ? ":(" : ": ", stdout);
        for (size_t i = 0; option->choice && option->choice(i); i++)
            printf("%s%s", option->choice(i), option->choice(i + 1) ? " " : ")");
    }
    puts("'");
}

static void write_option(const struct option_entry *option, const char *indent)
{
    if (option->letter) {
        printf("%s'*-%c%s", indent, option->letter, option->value ? "+" : "");
        write_spec_tail(option);
    }
    printf("%s'*--%s%s", indent, option->name, option->value ? "=" : "");
    write_spec_tail(option);
}

static void write_common(void)
{
    puts("purposes=(");
    for (enum command command = COMMAND_BROWSE + 1; command < COMMANDS; command++) {
        printf("    '%s:", command_at(command)->name);
        put_quoted(command_at(command)->summary, "");
        puts("'");
    }
    puts(")\n\nspecs=(");
    for (size_t i = 0; option_at(i); i++) {
        if (!option_is_alias(option_at(i)) && !option_at(i)->commands)
            write_option(option_at(i), "    ");
    }
    puts(")\n");
}

static void write_command(enum command command)
{
    printf("'%s')\n", command_at(command)->name);
    if (takes_program(command))
        puts("    local dashes=$words[(i)--]\n"
             "    if ((dashes < CURRENT)); then\n"
             "        shift $dashes words\n"
             "        ((CURRENT -= dashes))\n"
             "        _normal\n"
             "        return\n"
             "    fi");
    puts("    specs+=(");
    for (size_t i = 0; option_at(i); i++) {
        if (!option_is_alias(option_at(i)) && (option_at(i)->commands & FOR(command)))
            write_option(option_at(i), "        ");
    }
    puts("    )\n    ;;");
}

void write_zsh(void)
{
    puts("#compdef ncflame\n# " GENERATED_NOTICE "\n\n"
         "local -a purposes specs names\n");
    write_common();
    puts("names=(${purposes%%:*})\n"
         "case ${${${words[2,CURRENT-1]}:*names}[1]} in");
    for (enum command command = COMMAND_BROWSE; command < COMMANDS; command++)
        write_command(command);
    puts("esac\n\n"
         "local curcontext=$curcontext state state_descr line\n"
         "local -A opt_args\n"
         "_arguments -C -S '1: :->first' '*:file:_files' \"$specs[@]\" && return\n"
         "[[ $state == first ]] &&\n"
         "    _alternative 'commands:command:{_describe command purposes}' files:file:_files");
}
