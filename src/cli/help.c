#include "cli/help.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/options.h"

enum {
    PAGE_WIDTH = 79,
    OPTION_WIDTH = 26,
    COMMAND_WIDTH = 31,
};

/* Writes `term`, and `text` wrapped in a column beside it. */
static void write_entry(struct sink *sink, struct span term, int column, struct span text)
{
    int width = text_width(term) + 2;
    sink_printf(sink, "  %.*s", SPAN_ARGS(term));
    if (width + 2 > column) {
        sink_write(sink, SPAN("\n"));
        width = 0;
    }
    for (; text.length; width = 0) {
        struct span line = text_wrap(&text, PAGE_WIDTH - column);
        sink_printf(sink, "%*s%.*s\n", column - width, "", SPAN_ARGS(line));
    }
}

void help_append_usage(struct buffer *out, enum command command)
{
    const struct command_entry *entry = command_at(command);
    buffer_printf(out, "ncflame %s%s%s", entry->name, *entry->name ? " " : "", entry->operands);
}

static void write_usage(struct sink *sink, enum command command)
{
    struct buffer usage = {0};
    sink_write(sink, command == COMMAND_BROWSE ? SPAN("A flame graph browser for the terminal.\n\n")
                                               : SPAN(""));
    sink_write(sink, SPAN("Usage:\n"));
    for (enum command id = COMMAND_BROWSE; id < COMMANDS; id++) {
        usage.length = 0;
        help_append_usage(&usage, id);
        if (command == COMMAND_BROWSE || command == id)
            write_entry(sink, buffer_span(&usage), COMMAND_WIDTH, span_of(command_at(id)->summary));
    }
    buffer_free(&usage);
    sink_write(sink, SPAN("\nFILE may be compressed, and - is standard input. With no FILE, a pipe "
                          "or file\non standard input is read, and otherwise ./perf.data.\n"));
    if (command == COMMAND_BROWSE)
        sink_write(sink, SPAN("In the browser, ? lists the keys. 'ncflame COMMAND --help' tells "
                              "more.\n"));
}

void help_append_option(struct buffer *term, struct buffer *text, size_t index)
{
    const struct option_entry *option = option_at(index);
    if (option->letter)
        buffer_printf(term, "-%c, ", option->letter);
    buffer_printf(term, "--%s%s%s", option->name, option->value ? " " : "",
                  option->value ? option->value : "");
    if (option->optional)
        buffer_printf(term, "[=%s]", option->optional);
    buffer_add(text, option->help);
    for (size_t i = 0; option->choice && option->choice(1) && option->choice(i); i++)
        buffer_printf(text, "%s%s", i ? ", " : ": ", option->choice(i));
    for (size_t i = index + 1; option_at(i) && option_is_alias(option_at(i)); i++)
        buffer_printf(text, " (also --%s)", option_at(i)->name);
}

static void write_option(struct sink *sink, size_t index)
{
    struct buffer term = {0};
    struct buffer text = {0};
    help_append_option(&term, &text, index);
    write_entry(sink, buffer_span(&term), OPTION_WIDTH, buffer_span(&text));
    buffer_free(&term);
    buffer_free(&text);
}

void help_write(struct sink *sink, enum command command)
{
    write_usage(sink, command);
    sink_write(sink, SPAN("\nExamples:\n"));
    for (struct span rest = span_of(command_at(command)->examples); rest.length;) {
        struct span purpose = span_take_line(&rest);
        struct span example = span_take_field(&purpose, '\t');
        write_entry(sink, example, PAGE_WIDTH - COMMAND_WIDTH - 4, purpose);
    }
    const char *heading = NULL;
    for (size_t i = 0; option_at(i); i++) {
        const struct option_entry *option = option_at(i);
        heading = option->heading ? option->heading : heading;
        if (option_is_alias(option) || !option_applies_to(option, command))
            continue;
        if (heading)
            sink_printf(sink, "\n%s:\n", heading);
        heading = NULL;
        write_option(sink, i);
    }
}

void help_write_version(struct sink *sink)
{
    sink_write(sink, SPAN(PACKAGE_STRING "\n" OPTIONAL_PARTS));
}
