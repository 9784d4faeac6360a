#include "cli/parse.h"

#include <limits.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/scanner.h"
#include "cli/suggest.h"
#include "load/run_folder.h"

/* Fails, listing the options, if the token abbreviates more than one. */
static bool check_unambiguous(const struct token *token, enum command command, struct error *error)
{
    struct buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; option_at(i) && token->name.length; i++) {
        const struct option_entry *option = option_at(i);
        if (option_is_alias(option) || !option_applies_to(option, command) ||
            !span_equal(token->name, span_head(span_of(option->name), token->name.length)))
            continue;
        buffer_printf(&names, "%s--%s", count ? ", " : "", option->name);
        count++;
    }
    if (count > 1)
        error_set(error, "option '%.*s' is ambiguous: %s", SPAN_ARGS(token->word),
                  buffer_string(&names));
    buffer_free(&names);
    return count <= 1;
}

static bool fail_unknown(const struct token *token, enum command command, struct error *error)
{
    if (!check_unambiguous(token, command, error))
        return false;
    const char *name = suggest_option(token->name, command);
    if (name)
        return FAIL(error, "unknown option '%.*s'; did you mean '--%s'?", SPAN_ARGS(token->word),
                    name);
    return FAIL(error, "unknown option '%.*s'; 'ncflame --help' lists them",
                SPAN_ARGS(token->word));
}

static bool fail_misplaced(const struct option_entry *option, const char *spelling,
                           struct error *error)
{
    enum command command = option->commands == FOR(COMMAND_BENCH) ? COMMAND_BENCH : COMMAND_RECORD;
    while (command > COMMAND_BROWSE && !option_applies_to(option, command))
        command--;
    return FAIL(error, "%s is not an option of this command; 'ncflame %s' takes it", spelling,
                command_at(command)->name);
}

/* `spelling` is what messages call the option. */
static bool apply_option(struct request *request, const struct token *token, const char *spelling,
                         struct error *error)
{
    const struct option_entry *option = token->option;
    if (!option_applies_to(option, request->command))
        return fail_misplaced(option, spelling, error);
    if (token->kind == TOKEN_MISSING_VALUE)
        return FAIL(error, "%s needs a value: %s", spelling, option->value);
    if (token->kind == TOKEN_UNWANTED_VALUE && request->command == COMMAND_RECORD &&
        option->field == REQUEST_FIELD(read.naming.pid))
        return FAIL(error, "--pid only adds pids to names; to record process %s, use '-p %s'",
                    token->value, token->value);
    if (token->kind == TOKEN_UNWANTED_VALUE)
        return FAIL(error, "%s takes no value", spelling);
    if (option->apply(option, request, token->value, error))
        return true;
    error_locate(error, "%s '%s'", spelling, token->value ? token->value : "");
    return false;
}

/* Outside record, "-evnt" is a mistyped name rather than record's -e with a value. */
static bool is_unknown(const struct token *token, enum command command)
{
    return token->kind == TOKEN_UNKNOWN ||
           (token->is_short && !option_applies_to(token->option, command) &&
            token->name.length > 1 && span_all(token->name, is_letter));
}

static bool parse_option(struct request *request, const struct token *token, struct error *error)
{
    if (is_unknown(token, request->command))
        return fail_unknown(token, request->command, error);
    struct buffer spelling = {0};
    if (token->is_short)
        buffer_printf(&spelling, "-%c", token->option->letter);
    else
        buffer_printf(&spelling, "--%s", token->option->name);
    bool ok = apply_option(request, token, buffer_string(&spelling), error);
    buffer_free(&spelling);
    return ok;
}

/*
 * How well the arguments fit a command; lower is better. With its options, the first operand must
 * be its name, or the rank is INT_MAX. An invalid option before the name ranks it behind the rest.
 */
static int rank_command(enum command command, int argc, char *const *argv)
{
    struct scanner scanner;
    scanner_init(&scanner, argc, argv, command);
    bool valid = true;
    struct token token = scanner_next(&scanner);
    for (; token.kind != TOKEN_END && token.kind != TOKEN_OPERAND; token = scanner_next(&scanner))
        valid = valid && token.kind == TOKEN_OPTION && option_applies_to(token.option, command);
    scanner_free(&scanner);
    if (token.kind == TOKEN_END || strcmp(token.value, command_at(command)->name) != 0)
        return INT_MAX;
    return valid ? token.index : argc + token.index;
}

/* Options may precede the command, yet their abbreviations depend on it, so each one is tried. */
static enum command find_command(int argc, char *const *argv)
{
    enum command best = COMMAND_BROWSE;
    int best_rank = INT_MAX;
    for (enum command command = COMMAND_BROWSE + 1; command < COMMANDS; command++) {
        int rank = rank_command(command, argc, argv);
        if (rank < best_rank) {
            best = command;
            best_rank = rank;
        }
    }
    return best;
}

static void add_operand(struct request *request, const char *word)
{
    if (request->command == COMMAND_BENCH)
        ARRAY_PUSH(request->bench.commands, word);
    else
        ARRAY_PUSH(request->files, (struct load_item){.path = word});
}

/* Takes the arguments from `first` on, none of which is an option. */
static void add_operands(struct request *request, const struct scanner *scanner, int first)
{
    if (request->command != COMMAND_RECORD) {
        for (int i = first; i < scanner->argc; i++)
            add_operand(request, scanner->argv[i]);
    } else if (first < scanner->argc) {
        request->record.command = (const char *const *)&scanner->argv[first];
    }
}

/* Options end at "--", and at the program that record is to run. */
static bool ends_options(const struct token *token, enum command command)
{
    return token->kind == TOKEN_END || (token->kind == TOKEN_OPERAND && command == COMMAND_RECORD &&
                                        strcmp(token->value, "-") != 0);
}

static bool parse_arguments(struct request *request, struct scanner *scanner, struct error *error)
{
    bool expects_command = request->command != COMMAND_BROWSE;
    for (;;) {
        struct token token = scanner_next(scanner);
        if (token.kind == TOKEN_OPERAND && expects_command) {
            expects_command = false;
        } else if (ends_options(&token, request->command)) {
            add_operands(request, scanner, token.index);
            return true;
        } else if (token.kind == TOKEN_OPERAND) {
            add_operand(request, token.value);
        } else if (!parse_option(request, &token, error)) {
            return false;
        }
    }
}

/* A first file that does not exist but resembles a command is probably a typing error. */
static bool check_first_file(const struct request *request, struct error *error)
{
    if (request->command != COMMAND_BROWSE || request->files.count == 0)
        return true;
    const char *word = request->files.items[0].path;
    const char *meant = strcmp(word, "help") == 0 ? "--help" : suggest_command(span_of(word));
    if (meant && access(word, F_OK) != 0)
        return FAIL(error, "no command or file '%s'; did you mean 'ncflame %s'?", word, meant);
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
    if (operands == 1 && run_folder_has_pairs(request->files.items[0].path))
        return true;
    if (operands != 2)
        return FAIL(error,
                    "diff takes two files, BEFORE and AFTER, or a folder from 'bench --save'; "
                    "for repeated runs, use --base for each run before");
    request->files.items[first].side = SIDE_BASE;
    return true;
}

static bool is_pid_list(const char *text)
{
    return text[0] && strspn(text, "0123456789,") == strlen(text);
}

static bool check_flight(const struct request *request, struct error *error)
{
    const struct flight_options *flight = &request->flight;
    if (!flight->folder && (flight->on_wait > 0 || flight->keep))
        return FAIL(error, "%s needs --snapshots DIR", flight->keep ? "--keep" : "--on-wait");
    if (flight->folder && request->output)
        return FAIL(error, "--snapshots and -o both say where to write; give one of them");
    if (flight->folder && (request->files.count || request->query.time.kind != TIME_ALL ||
                           request->query.base_time.kind != TIME_ALL))
        return FAIL(error, "--base and --time cannot go with --snapshots; give them when you open "
                           "a snapshot");
    return true;
}

static bool check_heap(const struct request *request, struct error *error)
{
    const struct record_options *record = &request->record;
    if (!record->heap)
        return true;
    if (record->pids || record->all_cpus)
        return FAIL(error, "--heap must start the program, to load a library into it; for one that "
                           "runs, '-e page-faults -c 16' shows where its memory is first touched");
    if (record->off_cpu || record->events.count || record->frequency || record->period ||
        record->call_graph || record->sampler || request->flight.on_wait > 0)
        return FAIL(error, "--heap samples only allocations, so it cannot go with -e, -F, -c, "
                           "--off-cpu, --on-wait, --call-graph or --sampler");
    return true;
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
    if (record->period && record->frequency)
        return FAIL(error, "-c and -F both say how often to sample; give one of them");
    if (record->pids && record->all_cpus)
        return FAIL(error, "-a records all processes, so it cannot go with -p");
    if (!record->command && !record->pids && !record->all_cpus)
        return FAIL(error, "say what to record: -a for the whole system, -p PID, or -- COMMAND");
    return check_heap(request, error) && check_flight(request, error);
}

static bool check_bench(const struct request *request, struct error *error)
{
    const struct arguments *commands = &request->bench.commands;
    if (commands->count == 0 || commands->count > SIDES)
        return FAIL(error, "bench takes two commands, or one, each in quotes: ncflame bench "
                           "'./old input' './new input'");
    for (size_t i = 0; i < commands->count; i++) {
        if (span_trim(span_of(commands->items[i])).length == 0)
            return FAIL(error, "a command is empty");
    }
    if (commands->count < SIDES && request->fail_above >= 0)
        return FAIL(error, "--fail-above needs two commands to compare");
    return check_heap(request, error);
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
    if (request->command == COMMAND_BENCH)
        return check_bench(request, error);
    if (request->command == COMMAND_DIFF)
        return place_diff_operands(request, error);
    return check_first_file(request, error);
}

void request_init(struct request *request)
{
    *request =
        (struct request){.svg = svg_defaults(), .limit = -1, .fail_above = -1, .bench.warmup = 1};
}

bool request_parse(struct request *request, int argc, char *const *argv, struct error *error)
{
    request->command = find_command(argc, argv);
    struct scanner scanner;
    scanner_init(&scanner, argc, argv, request->command);
    bool ok = parse_arguments(request, &scanner, error);
    scanner_free(&scanner);
    return ok && (request->help || request->version || check_request(request, error));
}

void request_free(struct request *request)
{
    ARRAY_FREE(request->files);
    ARRAY_FREE(request->record.events);
    ARRAY_FREE(request->bench.commands);
}
