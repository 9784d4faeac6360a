#include "formats/perf_command.h"

/* The short options of `perf record` that take no value, or only one that is joined to them. */
#define FLAG_LETTERS "abBdginNPqRsTvW"
#define OPTIONAL_VALUE_LETTERS "ISz"

#define CALL_GRAPH '\1' /* it has no letter */
#define DEFAULT_STACK_COPY 8192

/* The long options that take a value; those without a letter tell nothing. */
static const struct {
    const char *name;
    char letter;
} long_options[] = {
    {"affinity", 0},
    {"branch-filter", 0},
    {"call-graph", CALL_GRAPH},
    {"cgroup", 'G'},
    {"clang-opt", 0},
    {"clang-path", 0},
    {"clockid", 0},
    {"control", 0},
    {"count", 'c'},
    {"cpu", 'C'},
    {"delay", 0},
    {"event", 0},
    {"filter", 0},
    {"freq", 'F'},
    {"max-size", 0},
    {"mmap-flush", 0},
    {"mmap-pages", 'm'},
    {"num-thread-synthesize", 0},
    {"output", 0},
    {"pid", 'p'},
    {"proc-map-timeout", 0},
    {"realtime", 0},
    {"switch-max-files", 0},
    {"switch-output-event", 0},
    {"synth", 0},
    {"tid", 't'},
    {"uid", 'u'},
    {"vmlinux", 0},
};

static void read_call_graph(struct recording *recording, struct span value)
{
    recording->stacks.callers = CALLERS_LEFT_OUT;
    if (span_is(span_take_field(&value, ','), "dwarf") &&
        !span_to_u64(value, &recording->stacks.copy_size))
        recording->stacks.copy_size = DEFAULT_STACK_COPY;
    recording->stacks.copy_size = MIN(recording->stacks.copy_size, LARGEST_STACK_COPY);
}

static void apply(struct recording *recording, char letter, struct span value)
{
    if (letter == 'a' || letter == 'C')
        recording->scope = SCOPE_SYSTEM;
    else if (is_one_of(letter, "ptuG"))
        recording->scope = MAX(recording->scope, SCOPE_PROCESS);
    else if (letter == 'F')
        span_to_u64(value, &recording->sampling.frequency);
    else if (letter == 'c')
        span_to_u64(value, &recording->sampling.period);
    else if (letter == 'm')
        recording->sampling.has_chosen_buffer = true;
    else if (letter == 'g' || letter == CALL_GRAPH)
        read_call_graph(recording, value);
}

static void read_long_option(struct recording *recording, struct span option, struct span *rest)
{
    struct span name = span_take_field(&option, '=');
    if (span_is(name, "all-cpus"))
        apply(recording, 'a', SPAN(""));
    for (size_t i = 0; i < COUNT_OF(long_options); i++) {
        if (span_is(name, long_options[i].name))
            apply(recording, long_options[i].letter, option.length ? option : span_take_word(rest));
    }
}

static void read_short_options(struct recording *recording, struct span letters, struct span *rest)
{
    for (; letters.length && is_one_of(letters.data[0], FLAG_LETTERS);
         letters = span_from(letters, 1))
        apply(recording, letters.data[0], SPAN(""));
    if (letters.length && !is_one_of(letters.data[0], OPTIONAL_VALUE_LETTERS))
        apply(recording, letters.data[0],
              letters.length > 1 ? span_from(letters, 1) : span_take_word(rest));
}

/* Returns the command that perf ran. */
static struct span read_options(struct recording *recording, struct span rest)
{
    /* It writes the same format, but has options of its own. */
    if (span_contains(span_basename(span_take_word(&rest)), "simpleperf"))
        return SPAN("");
    while (rest.length && !span_is(span_take_word(&rest), "record"))
        continue;
    while (span_starts(span_trim(rest), "-")) {
        struct span word = span_take_word(&rest);
        if (span_is(word, "--"))
            break;
        if (span_drop_prefix(&word, "--"))
            read_long_option(recording, word, &rest);
        else
            read_short_options(recording, span_from(word, 1), &rest);
    }
    return span_trim(rest);
}

void perf_command_read(struct reader_context *context, struct span command)
{
    struct recording told = {0};
    struct span program = read_options(&told, command);
    struct recording *recording = reader_recording(context);
    recording->command = reader_keep(context, command);
    recording->program = program.length ? reader_keep(context, program) : NULL;
    recording->scope = program.length ? MAX(told.scope, SCOPE_COMMAND) : told.scope;
    recording->sampling = told.sampling;
    recording->stacks.copy_size = told.stacks.copy_size;
    recording->stacks.callers = MAX(recording->stacks.callers, told.stacks.callers);
}
