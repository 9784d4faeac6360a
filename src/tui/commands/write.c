/* Writing what is on the screen to a file. */
#include <limits.h>
#include <sys/stat.h>

#include "base/system/file.h"
#include "output/writer.h"
#include "tui/commands/commands.h"
#include "tui/display.h"
#include "tui/print.h"

enum {
    MOST_NUMBERED = 999
};

/* The screen's own text is the one kind of file that needs the browser. */
#define SCREEN_ENDING ".txt"

static bool names_screen(const char *path)
{
    struct span name = span_of(path);
    compression_take_ending(&name);
    return file_drop_ending(&name, SCREEN_ENDING);
}

static void say_endings(struct scene *scene, enum role role, const char *lead)
{
    struct buffer endings = {0};
    output_append_endings(&endings);
    message_say(&scene->message, role, "%s %s or " SCREEN_ENDING, lead, buffer_string(&endings));
    buffer_free(&endings);
}

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool is_pipe(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

static bool write_screen(struct browser *browser, const char *path, struct error *error)
{
    struct sink sink;
    if (!output_open_picture(&sink, path, browser->scene.profile, error))
        return false;
    sink.progress = browser->progress;
    print_view(&sink, browser, browser->width, browser->height, COLORS_NONE);
    return sink_close(&sink, error);
}

static bool write_view(struct browser *browser, const char *path, struct error *error)
{
    struct presentation show = browser_presentation(browser);
    if (show.view == VIEW_TREE)
        show.zoom = NULL; /* there it only places the cursor */
    struct svg_options options = svg_defaults();
    struct content content = {.analysis = &browser->scene.answer.analysis,
                              .show = &show,
                              .svg = &options,
                              .query = &browser->scene.query};
    return output_write(output_for_path(path), path, &content, browser->progress, error);
}

static bool write_file(struct browser *browser, const char *path, struct error *error)
{
    if (is_pipe(path))
        return FAIL(error, "%s is a pipe, and the screen cannot wait for its reader", path);
    if (!browser_has_graph(browser))
        return FAIL(error, "There is nothing to write");
    browser->task = TASK_WRITE;
    return (names_screen(path) ? write_screen : write_view)(browser, path, error);
}

static void accept_name(struct browser *browser, const char *text);

static const struct question name_question = {.label = "Write to: ", .accept = accept_name};

static void write_pending(struct browser *browser)
{
    const char *path = browser->prompt.subject;
    struct error error;
    char full[PATH_MAX];
    display_prepare(browser);
    if (write_file(browser, path, &error)) {
        message_say(&browser->scene.message, ROLE_GOOD, "Wrote %s",
                    realpath(path, full) ? full : path);
    } else {
        message_say(&browser->scene.message, ROLE_ERROR, "%s", error.text);
        prompt_ask(&browser->prompt, &name_question, span_of(path), NULL);
    }
}

static void accept_overwrite(struct browser *browser, const char *answer)
{
    if (is_one_of(answer[0], "yY"))
        write_pending(browser);
    else
        prompt_ask(&browser->prompt, &name_question, span_of(browser->prompt.subject), NULL);
}

static void accept_name(struct browser *browser, const char *text)
{
    static const struct question overwrite = {
        .label = "Overwrite it? (y/n) ", .accept = accept_overwrite, .one_key = true};
    struct scene *scene = &browser->scene;
    browser->prompt.subject = scene_keep_path(scene, text);
    if (!*text)
        return;
    if (!names_screen(text) && output_for_path(text) == OUTPUTS) {
        say_endings(scene, ROLE_ERROR, "The name must end in");
        prompt_ask(&browser->prompt, &name_question, span_of(text), NULL);
    } else if (exists(browser->prompt.subject) && !is_pipe(browser->prompt.subject)) {
        message_say(&scene->message, ROLE_WARNING, "%s exists", text);
        prompt_ask(&browser->prompt, &overwrite, SPAN(""), NULL);
    } else {
        write_pending(browser);
    }
}

/* The program's or the first input's name up to its first dot, numbered if that is taken. */
static void propose_name(struct buffer *out, const struct browser *browser)
{
    struct span input = browser_program(browser);
    input = input.length ? input : span_of(browser->scene.profile->inputs.items[0].name);
    struct span file = span_basename(input);
    struct span stem = span_take_field(&file, '.');
    if (stem.length == 0 || span_is(input, "stdin") || span_starts(input, "/dev/"))
        stem = SPAN("flame");
    buffer_printf(out, "%.*s.svg", SPAN_ARGS(stem));
    for (int number = 2; number <= MOST_NUMBERED && exists(buffer_string(out)); number++) {
        out->length = stem.length;
        buffer_printf(out, "-%d.svg", number);
    }
}

void command_write(struct browser *browser)
{
    struct buffer name = {0};
    propose_name(&name, browser);
    say_endings(&browser->scene, ROLE_DIM, "Write this view as");
    prompt_ask(&browser->prompt, &name_question, buffer_span(&name), NULL);
    buffer_free(&name);
}
