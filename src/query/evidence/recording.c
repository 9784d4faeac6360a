#include "query/evidence/recording.h"

const struct input *first_input(const struct selection *selection)
{
    static const struct input unknown = {.name = "", .path = "-", .format = ""};
    return selection->inputs.count ? selection_input(selection, 0) : &unknown;
}

bool recorded_with(const struct input *input, const char *option)
{
    struct span rest = span_of(input->command);
    for (struct span word; (word = span_take_word(&rest)).length && !span_is(word, "--");) {
        if (span_starts(word, option))
            return true;
    }
    return false;
}

bool command_holds(const struct input *input, const char *text)
{
    return span_contains(span_of(input->command), text);
}

bool is_named_from_files(const struct input *input)
{
    return input->from_perf && input->lines == 0 && !span_is(span_of(input->format), "pprof");
}
