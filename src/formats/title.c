#include "formats/title.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/system/file.h"

#define LONGEST_COMMAND_LINE 65536U

/* Options stand between bars. */
static const struct interpreter {
    const char *name;
    const char *take_code; /* so there is no script */
    const char *take_value;
} interpreters[] = {
    {"python", "-c|-", "-X|-W"},
    {"pypy", "-c|-", "-X|-W"},
    {"node", "-e|--eval|-p|--print|-", "-r|--require|--import"},
    {"ruby", "-e|-", "-I|-r"},
    {"perl", "-e|-E|-", "-I"},
    {"php", "-r", "-d|-c"},
    {"java", "", "-cp|-classpath|--class-path|-p|--module-path|--add-modules|--add-opens"},
    {"bash", "-c|-s", "-o"},
    {"sh", "-c|-s", "-o"},
};

static bool is_among(struct span word, const char *list)
{
    bool found = false;
    for (struct span rest = span_of(list); rest.length && !found;)
        found = span_equal(span_take_field(&rest, '|'), word);
    return found;
}

static bool is_in_version(char c)
{
    return is_digit(c) || c == '.';
}

static struct span script_in(struct span arguments, const struct interpreter *interpreter)
{
    while (arguments.length) {
        struct span argument = span_take_field(&arguments, '\0');
        if (is_among(argument, interpreter->take_code))
            break;
        if (is_among(argument, interpreter->take_value))
            span_take_field(&arguments, '\0');
        else if (!span_starts(argument, "-"))
            return span_basename(argument);
    }
    return SPAN("");
}

struct span title_in(struct span command_line)
{
    for (struct span rest = command_line; rest.length;) {
        struct span argument = span_take_field(&rest, '\0');
        if (span_drop_prefix(&argument, "__node:=") || span_drop_prefix(&argument, "__name:="))
            return argument;
    }
    struct span program = span_basename(span_take_field(&command_line, '\0'));
    for (size_t i = 0; i < COUNT_OF(interpreters); i++) {
        struct span version = program;
        if (span_drop_prefix(&version, interpreters[i].name) &&
            (version.length == 0 || span_all(version, is_in_version)))
            return script_in(command_line, &interpreters[i]);
    }
    return SPAN("");
}

/* Empty if the thread is gone. */
static struct span read_of_thread(struct buffer *out, int32_t pid, int32_t tid, const char *file)
{
    char path[sizeof "/proc/-2147483648/task/-2147483648/cmdline"];
    snprintf(path, sizeof path, "/proc/%" PRId32 "/task/%" PRId32 "/%s", pid, tid, file);
    return file_read(path, out, LONGEST_COMMAND_LINE) ? buffer_span(out) : SPAN("");
}

static struct span read_comm(struct buffer *out, int32_t pid, int32_t tid)
{
    struct span text = read_of_thread(out, pid, tid, "comm");
    return span_trim(span_take_line(&text));
}

void title_note(struct builder *builder, int32_t pid, int32_t tid, struct span comm)
{
    struct buffer name = {0};
    struct buffer command_line = {0};
    if (span_equal(read_comm(&name, pid, tid), comm)) {
        struct span title = title_in(read_of_thread(&command_line, pid, tid, "cmdline"));
        comm = read_comm(&name, pid, pid);
        if (title.length && !span_equal(title, comm))
            builder_title(builder, pid, comm, title);
    }
    buffer_free(&name);
    buffer_free(&command_line);
}
