#include "formats/title.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"

#define LONGEST_COMMAND_LINE 65536U

static bool is_among(struct span word, const char *const *words)
{
    while (*words && !span_is(word, *words))
        words++;
    return *words != NULL;
}

static bool is_interpreter(struct span program)
{
    static const char *const names[] = {"python", "pypy", "node", "nodejs", "ruby", "perl",
                                        "php",    "lua",  "java", "bash",   "sh",   NULL};
    struct span name = span_basename(program);
    size_t letters = 0;
    while (letters < name.length && name.data[letters] >= 'a' && name.data[letters] <= 'z')
        letters++;
    return is_among(span_head(name, letters), names);
}

static struct span script_in(struct span arguments)
{
    static const char *const take_code[] = {"-c", "-e", "--eval", "-", NULL};
    static const char *const take_value[] = {
        "-X", "-W", "-r", "--require", "-I", "-cp", "-classpath", "--class-path", "--import", NULL};
    while (arguments.length) {
        struct span argument = span_take_field(&arguments, '\0');
        if (is_among(argument, take_code))
            break;
        if (is_among(argument, take_value))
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
    struct span program = span_take_field(&command_line, '\0');
    return is_interpreter(program) ? script_in(command_line) : SPAN("");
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
