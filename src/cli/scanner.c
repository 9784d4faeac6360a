#include "cli/scanner.h"

/* What getopt returns, besides letters. */
enum {
    CODE_END = -1,
    CODE_OPERAND = 1,
    CODE_MISSING_VALUE = ':',
    CODE_INVALID = '?',
    CODE_FIRST_LONG = UINT8_MAX + 1, /* plus the option's index in the table */
};

static struct option long_option(const char *name, const struct option_entry *option)
{
    return (struct option){.name = name,
                           .has_arg = option->value      ? required_argument
                                      : option->optional ? optional_argument
                                                         : no_argument,
                           .val = CODE_FIRST_LONG + (int)(option - option_at(0))};
}

/*
 * An alias extends or shortens its option's name. Only the longest is listed, or getopt would find
 * their common abbreviations ambiguous.
 */
static const char *longest_name(size_t index)
{
    const char *name = option_at(index)->name;
    for (size_t i = index + 1; option_at(i) && option_is_alias(option_at(i)); i++) {
        if (span_starts(span_of(option_at(i)->name), name))
            name = option_at(i)->name;
    }
    return name;
}

void scanner_init(struct scanner *scanner, int argc, char *const *argv, enum command command)
{
    *scanner = (struct scanner){.argc = argc, .argv = argv, .command = command};

    /* '-' returns operands in order, even under POSIXLY_CORRECT; ':' silences getopt. */
    buffer_add(&scanner->short_options, "-:");
    for (size_t i = 0; option_at(i); i++) {
        const struct option_entry *option = option_at(i);
        if (option->letter)
            buffer_printf(&scanner->short_options, option->value ? "%c:" : "%c", option->letter);
        if (!option_is_alias(option) && option_applies_to(option, command))
            ARRAY_PUSH(scanner->long_options, long_option(longest_name(i), option));
    }
    ARRAY_PUSH(scanner->long_options, (struct option){0});
    optind = 0; /* unlike 1, this also resets getopt's internal state */
}

/* "-order" is "-o rder": a letter that takes a value has priority over a long name. */
static bool starts_with_value_letter(struct span word, enum command command)
{
    const struct option_entry *option = word.length > 1 ? option_by_letter(word.data[1]) : NULL;
    return option && option->value && option_applies_to(option, command);
}

static int call_getopt(struct scanner *scanner, const struct token *token)
{
    /* A full name is never an abbreviation: outside svg, --cp must not mean --cpu. */
    const struct option_entry *named = option_by_name(token->name, scanner->command);
    const struct option exact[2] = {named ? long_option(named->name, named) : (struct option){0}};
    const struct option *names = named ? exact : scanner->long_options.items;
    const char *letters = buffer_string(&scanner->short_options);
    if (starts_with_value_letter(token->word, scanner->command))
        return getopt_long(scanner->argc, scanner->argv, letters, names, NULL);
    return getopt_long_only(scanner->argc, scanner->argv, letters, names, NULL);
}

/* A token for the argument that getopt reads next, which may be a group of letters it has begun. */
static struct token peek(const struct scanner *scanner)
{
    int index = MAX(optind, 1);
    struct span word = span_of(index < scanner->argc ? scanner->argv[index] : NULL);
    word = span_head(word, span_find_byte(word, '='));
    return (struct token){
        .index = index, .word = word, .name = span_from(word, span_starts(word, "--") ? 2 : 1)};
}

static void identify_option(struct token *token, int code)
{
    int id = code == CODE_MISSING_VALUE || code == CODE_INVALID ? optopt : code;
    token->is_short = id < CODE_FIRST_LONG;
    token->option =
        token->is_short ? option_by_letter((char)id) : option_at((size_t)(id - CODE_FIRST_LONG));
    if (!token->option) {
        token->kind = TOKEN_UNKNOWN;
    } else if (code == CODE_MISSING_VALUE) {
        token->kind = TOKEN_MISSING_VALUE;
    } else if (code == CODE_INVALID) {
        token->kind = TOKEN_UNWANTED_VALUE;
        token->value = token->word.data + token->word.length + 1;
    } else {
        token->kind = TOKEN_OPTION;
        token->value = token->option->value || token->option->optional ? optarg : NULL;
    }
}

struct token scanner_next(struct scanner *scanner)
{
    struct token token = peek(scanner);
    int code = call_getopt(scanner, &token);
    if (code == CODE_END)
        return (struct token){.kind = TOKEN_END, .index = optind};
    if (code == CODE_OPERAND)
        return (struct token){.kind = TOKEN_OPERAND, .index = token.index, .value = optarg};
    identify_option(&token, code);
    return token;
}

void scanner_free(struct scanner *scanner)
{
    buffer_free(&scanner->short_options);
    ARRAY_FREE(scanner->long_options);
}
