/* The completion for bash. It does not need the bash-completion package. */
#include <stdio.h>

#include "gendoc/manual.h"

static const char functions[] =
    "# Sets command, the option whose value comes next, and where the operands begin.\n"
    "_ncflame_scan() {\n"
    "    local i word values\n"
    "    for ((i = 1; i < COMP_CWORD; i++)); do\n"
    "        word=${COMP_WORDS[i]}\n"
    "        if [[ $option ]]; then\n"
    "            [[ $word == = ]] || option=\n"
    "        elif [[ $word == -- ]]; then\n"
    "            operands=$((i + 1)) commands=\n"
    "            return\n"
    "        elif [[ $word == -?* ]]; then\n"
    "            _ncflame_values \"$word\" && option=$word\n"
    "        elif [[ $program ]]; then\n"
    "            operands=$i\n"
    "            return\n"
    "        else\n"
    "            [[ \" $commands \" != *\" $word \"* ]] || command=$word\n"
    "            commands=\n"
    "            _ncflame_options\n"
    "        fi\n"
    "    done\n"
    "}\n"
    "\n"
    "# Adds the words that compgen finds with these arguments.\n"
    "_ncflame_offer() {\n"
    "    [[ $1 != -f ]] || compopt -o filenames 2>/dev/null\n"
    "    mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen \"$@\" -- \"$current\")\n"
    "}\n"
    "\n"
    "_ncflame() {\n"
    "    local current=$2 command='' option='' operands=0 commands options values program=''\n"
    "    COMPREPLY=()\n"
    "    _ncflame_commands\n"
    "    _ncflame_options\n"
    "    _ncflame_scan\n"
    "    if [[ $option ]]; then\n"
    "        _ncflame_values \"$option\"\n"
    "        if [[ $values == FILE ]]; then _ncflame_offer -f; else _ncflame_offer -W \"$values\"; "
    "fi\n"
    "    elif [[ $program ]] && ((operands == COMP_CWORD)); then\n"
    "        compopt -o filenames 2>/dev/null\n"
    "        _ncflame_offer -c\n"
    "    elif [[ $current == -* || $program ]] && ((operands == 0)); then\n"
    "        _ncflame_offer -W \"$options\"\n"
    "    else\n"
    "        _ncflame_offer -W \"$commands\"\n"
    "        _ncflame_offer -f\n"
    "    fi\n"
    "}\n"
    "\n"
    "complete -F _ncflame ncflame\n";

static void write_commands(void)
{
    fputs("_ncflame_commands() {\n    commands='", stdout);
    for (enum command command = COMMAND_BROWSE + 1; command < COMMANDS; command++)
        printf("%s%s", command > COMMAND_BROWSE + 1 ? " " : "", command_at(command)->name);
    puts("'\n}\n");
}

static void write_options(void)
{
    puts("# Sets the command's options, and whether it runs a program.\n"
         "_ncflame_options() {\n    case $command in");
    for (enum command command = COMMAND_BROWSE; command < COMMANDS; command++) {
        const char *separator = "";
        printf("    '%s') %soptions='", command_at(command)->name,
               takes_program(command) ? "program=yes " : "");
        for (size_t i = 0; option_at(i); i++) {
            if (!option_is_alias(option_at(i)) && option_applies_to(option_at(i), command)) {
                printf("%s--%s", separator, option_at(i)->name);
                separator = " ";
            }
        }
        puts("' ;;");
    }
    puts("    esac\n}\n");
}

static bool is_first_of_name(size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (option_at(i)->value && strcmp(option_at(i)->name, option_at(index)->name) == 0)
            return false;
    }
    return true;
}

/* Whether the name is a flag under some commands, so that its case depends on the command. */
static bool is_also_flag(const struct option_entry *option)
{
    for (size_t i = 0; option_at(i); i++) {
        if (!option_at(i)->value && strcmp(option_at(i)->name, option->name) == 0)
            return true;
    }
    return false;
}

static void write_case(const struct option_entry *option)
{
    const char *separator = "    ";
    for (enum command command = COMMAND_BROWSE; command < COMMANDS; command++) {
        if (option_applies_to(option, command) && is_also_flag(option)) {
            printf("%s%s:--%s", separator, command_at(command)->name, option->name);
            separator = " | ";
        }
    }
    if (!is_also_flag(option))
        printf("    *:--%s", option->name);
    if (option->letter)
        printf(" | *:-%c", option->letter);
    printf(") values='%s", takes_file(option) ? "FILE" : "");
    for (size_t i = 0; option->choice && option->choice(i); i++)
        printf("%s%s", i ? " " : "", option->choice(i));
    puts("' ;;");
}

static void write_values(void)
{
    puts("# Sets the values of an option. Fails if it takes none.\n"
         "_ncflame_values() {\n    case $command:$1 in");
    for (size_t i = 0; option_at(i); i++) {
        if (option_at(i)->value && is_first_of_name(i))
            write_case(option_at(i));
    }
    puts("    *) return 1 ;;\n    esac\n}\n");
}

void write_bash(void)
{
    puts("# shellcheck shell=bash\n# " GENERATED_NOTICE "\n");
    write_commands();
    write_options();
    write_values();
    fputs(functions, stdout);
}
