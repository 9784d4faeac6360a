#include "query/compare/scope.h"

#include "model/symbol.h"

/* The short options of `perf record` that take no value. */
#define PERF_FLAGS "abBdginNPqRsTvW"

/* What a command line of `perf record` asks for. */
struct target {
    bool whole_system;
    bool attached;
    struct span arguments; /* of the program that it starts */
};

/* The letter of a long option that takes a value; otherwise NUL. */
static char letter_of_option(struct span name)
{
    static const struct {
        const char *name;
        char letter;
    } options[] = {
        {"--call-graph", '-'}, {"--cgroup", 'G'},     {"--clockid", 'k'}, {"--count", 'c'},
        {"--cpu", 'C'},        {"--delay", 'D'},      {"--event", 'e'},   {"--freq", 'F'},
        {"--output", 'o'},     {"--mmap-pages", 'm'}, {"--pid", 'p'},     {"--tid", 't'},
        {"--uid", 'u'},
    };
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        if (span_is(name, options[i].name))
            return options[i].letter;
    }
    return '\0';
}

static void note_option(struct target *target, char letter)
{
    target->whole_system |= letter == 'a' || letter == 'C';
    target->attached |= letter && strchr("ptuG", letter);
}

/* Returns whether the next word is the option's value. */
static bool read_option(struct target *target, struct span word)
{
    if (span_starts(word, "--")) {
        struct span name = span_take_field(&word, '=');
        char letter = letter_of_option(name);
        target->whole_system |= span_is(name, "--all-cpus");
        note_option(target, letter);
        return letter && word.length == 0;
    }
    for (size_t i = 1; i < word.length; i++) {
        note_option(target, word.data[i]);
        if (!strchr(PERF_FLAGS, word.data[i]))
            return i + 1 == word.length && word.data[i] != 'z';
    }
    return false;
}

static struct target target_of(const struct input *input)
{
    struct target target = {0};
    struct span rest = span_of(input->from_perf && input->command ? input->command : "");
    while (rest.length && !span_is(span_take_field(&rest, ' '), "record"))
        continue;
    while (span_starts(rest, "-")) {
        if (read_option(&target, span_take_field(&rest, ' ')))
            span_take_field(&rest, ' ');
    }
    span_take_field(&rest, ' ');
    target.arguments = span_trim(rest);
    return target;
}

/* Where no command line says so, the idle task does. */
static bool is_whole_system(const struct selection *selection)
{
    for (size_t i = 0; i < selection->inputs.count; i++) {
        if (target_of(selection_input(selection, i)).whole_system)
            return true;
    }
    for (struct selected at = {0}; !selection->intervals && selection_next(selection, &at);) {
        if (selection_is_idle(selection, at.sample))
            return true;
    }
    return false;
}

bool scope_is_one_command(const struct selection *selection)
{
    const struct input *model = NULL;
    for (size_t i = 0; i < selection->inputs.count; i++) {
        const struct input *input = selection_input(selection, i);
        struct target target = target_of(input);
        if (!input->from_perf || target.attached ||
            (model && input->command && !span_equal(target.arguments, target_of(model).arguments)))
            return false;
        model = input->command ? input : model;
    }
    return !is_whole_system(selection);
}

bool *scope_mark_interrupts(const struct selection *selection)
{
    if (selection->intervals || selection->quantity == QUANTITY_WAITING)
        return NULL;
    const struct stacks *stacks = &selection->profile->stacks;
    bool *marks = allocate(stacks_count(stacks), sizeof *marks);
    bool any = false;
    for (uint32_t id = ROOT_STACK + 1; id < stacks_count(stacks); id++) {
        marks[id] =
            marks[stacks_at(stacks, id)->parent] ||
            frames_has(&selection->profile->frames, stacks_at(stacks, id)->label, FRAME_INTERRUPT);
        any = any || marks[id];
    }
    if (any && !is_whole_system(selection))
        return marks;
    free(marks);
    return NULL;
}
