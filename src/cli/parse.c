#include "cli/parse.h"

#include <unistd.h>

#include "cli/commands.h"
#include "cli/options.h"

enum {
    LONGEST_WORD = 32
};

/* The edits, a swap of neighbours being one, that turn one short word into another. */
static size_t edit_distance(struct span a, struct span b)
{
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1];
    a = span_head(a, LONGEST_WORD);
    b = span_head(b, LONGEST_WORD);
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            size_t replace = edits[i - 1][j - 1] + (a.data[i - 1] != b.data[j - 1]);
            edits[i][j] = MIN(replace, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                edits[i][j] = MIN(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a.length][b.length];
}

/* Keeps `candidate` in `best` if it is the nearest to `word` so far, and near enough. */
static void consider(struct span word, const char *candidate, const char **best, size_t *distance)
{
    size_t edits = edit_distance(word, span_of(candidate));
    if (word.length >= 3 && span_equal(word, span_head(span_of(candidate), word.length)))
        edits = MIN(edits, 1);
    if (edits <= 1 + word.length / 5 && (!*best || edits < *distance)) {
        *best = candidate;
        *distance = edits;
    }
}

static bool fail_unknown(const struct request *request, struct span word, struct error *error)
{
    struct span name = span_from(word, span_starts(word, "--") ? 2 : 1);
    const char *best = NULL;
    size_t distance = 0;
    for (size_t i = 0; option_at(i) && name.length > 1; i++) {
        if (option_applies_to(option_at(i), request->command))
            consider(name, option_at(i)->name, &best, &distance);
    }
    if (best)
        return FAIL(error, "unknown option '%.*s'; did you mean '--%s'?", SPAN_ARGS(word), best);
    return FAIL(error, "unknown option '%.*s'; 'ncflame --help' lists them", SPAN_ARGS(word));
}

static bool is_spelled(const struct option_entry *option, struct span word)
{
    if (span_drop_prefix(&word, "--"))
        return span_is(word, option->name);
    return word.length == 2 && option->letter == word.data[1];
}

/* `word` is "--name" or "-x". An option of another command is found only if there is no other. */
static const struct option_entry *find_option(struct span word, enum command command)
{
    const struct option_entry *found = NULL;
    for (size_t i = 0; option_at(i); i++) {
        if (is_spelled(option_at(i), word) && (!found || option_applies_to(option_at(i), command)))
            found = option_at(i);
    }
    return found;
}

static bool fail_misplaced(const struct option_entry *option, struct span word, struct error *error)
{
    enum command command = COMMANDS - 1;
    while (command > COMMAND_BROWSE && !option_applies_to(option, command))
        command--;
    return FAIL(error, "%.*s is not an option of this command; 'ncflame %s' takes it",
                SPAN_ARGS(word), command_at(command)->name);
}

/* Takes one option, and its value if that is the next argument, off `rest`. */
static bool take_option(struct request *request, const char *const **rest, struct error *error)
{
    struct span argument = span_of(*(*rest)++);
    bool is_long = span_starts(argument, "--");
    struct span word = span_head(argument, is_long ? span_find_byte(argument, '=') : 2);
    const char *value =
        word.length < argument.length ? argument.data + word.length + is_long : NULL;
    const struct option_entry *option = find_option(word, request->command);
    if (!option || (!is_long && value && !option->value))
        return fail_unknown(request, is_long ? word : argument, error);
    if (!option_applies_to(option, request->command))
        return fail_misplaced(option, word, error);
    if (value && request->command == COMMAND_RECORD && span_is(word, "--pid"))
        return FAIL(error, "--pid only adds pids to names; to record process %s, use '-p %s'",
                    value, value);
    if (value && !option->value)
        return FAIL(error, "%.*s takes no value", SPAN_ARGS(word));
    if (!value && option->value && !**rest)
        return FAIL(error, "%.*s needs a value: %s", SPAN_ARGS(word), option->value);
    if (!value && option->value)
        value = *(*rest)++;
    if (option->apply(option, request, value, error))
        return true;
    error_locate(error, "%.*s '%s'", SPAN_ARGS(word), value ? value : "");
    return false;
}

/* The command is the first argument that is neither an option nor an option's value. */
static const char *const *find_command(const char *const *arguments, enum command *command)
{
    *command = COMMAND_BROWSE;
    for (; *arguments && span_starts(span_of(*arguments), "-"); arguments++) {
        const struct option_entry *option = find_option(span_of(*arguments), COMMAND_BROWSE);
        if (strcmp(*arguments, "--") == 0 || strcmp(*arguments, "-") == 0)
            return NULL;
        if (option && option->value && arguments[1])
            arguments++;
    }
    for (enum command id = COMMAND_BROWSE + 1; *arguments && id < COMMANDS; id++) {
        if (strcmp(*arguments, command_at(id)->name) == 0) {
            *command = id;
            return arguments;
        }
    }
    return NULL;
}

/* A first file that does not exist but is nearly a command is more likely a slip. */
static bool check_first_file(const struct request *request, struct error *error)
{
    if (request->command != COMMAND_BROWSE || request->files.count == 0)
        return true;
    const char *word = request->files.items[0].path;
    const char *best = NULL;
    size_t distance = 0;
    for (enum command id = COMMAND_BROWSE + 1; id < COMMANDS; id++)
        consider(span_of(word), command_at(id)->name, &best, &distance);
    if (strcmp(word, "help") == 0)
        best = "--help";
    if (best && access(word, F_OK) != 0)
        return FAIL(error, "no command or file '%s'; did you mean 'ncflame %s'?", word, best);
    return true;
}

/* "diff A B" is "--base A B". */
static bool place_diff_operands(struct request *request, struct error *error)
{
    size_t operands = 0;
    size_t first = 0;
    for (size_t i = request->files.count; i-- > 0;) {
        operands += request->files.items[i].side == SIDE_MAIN;
        first = request->files.items[i].side == SIDE_MAIN ? i : first;
    }
    if (operands < request->files.count || request->query.base_time.kind != TIME_ALL)
        return true;
    if (operands != 2)
        return FAIL(error, "diff takes two files, BEFORE and AFTER; for repeated runs, use --base "
                           "for each run before");
    request->files.items[first].side = SIDE_BASE;
    return true;
}

static bool is_pid_list(const char *text)
{
    return text[0] && strspn(text, "0123456789,") == strlen(text);
}

static bool check_recording(const struct request *request, struct error *error)
{
    const struct record_options *record = &request->record;
    const char *first = record->command ? record->command[0] : "";
    if (is_pid_list(first))
        return FAIL(error, "%sto record process %s, use '-p %s'",
                    request->read.naming.pid ? "--pid only adds pids to names; " : "", first,
                    first);
    if (record->pids && !is_pid_list(record->pids))
        return FAIL(error, "-p '%s': expected process ids, such as 123 or 123,456", record->pids);
    if (record->pids && record->all_cpus)
        return FAIL(error, "-a records all processes, so it cannot go with -p");
    if (!record->command && !record->pids && !record->all_cpus)
        return FAIL(error, "say what to record: -a for the whole system, -p PID, or -- COMMAND");
    return true;
}

static bool check_request(struct request *request, struct error *error)
{
    size_t piped = 0;
    for (size_t i = 0; i < request->files.count; i++)
        piped += strcmp(request->files.items[i].path, "-") == 0;
    if (piped > 1)
        return FAIL(error, "standard input can be read only once");
    if (request->query.base_time.kind == TIME_REST && request->query.time.kind == TIME_ALL)
        return FAIL(error, "--base-time rest needs a --time range to be the rest of");
    if (request->command == COMMAND_RECORD)
        return check_recording(request, error);
    if (request->command == COMMAND_DIFF)
        return place_diff_operands(request, error);
    return check_first_file(request, error);
}

void request_init(struct request *request)
{
    *request = (struct request){.svg = svg_defaults(), .limit = -1, .fail_above = -1};
}

bool request_parse(struct request *request, const char *const *arguments, struct error *error)
{
    const char *const *command = find_command(arguments, &request->command);
    bool options_ended = false;
    while (*arguments) {
        const char *argument = *arguments;
        if (arguments == command) {
            arguments++;
        } else if (request->command == COMMAND_RECORD && (options_ended || argument[0] != '-')) {
            request->record.command = arguments; /* all that is left is the command's */
            break;
        } else if (options_ended || argument[0] != '-' || argument[1] == '\0') {
            ARRAY_PUSH(request->files, (struct load_item){.path = *arguments++});
        } else if (strcmp(argument, "--") == 0) {
            options_ended = true;
            arguments++;
        } else if (!take_option(request, &arguments, error)) {
            return false;
        }
    }
    return request->help || request->version || check_request(request, error);
}

void request_free(struct request *request)
{
    ARRAY_FREE(request->files);
}
