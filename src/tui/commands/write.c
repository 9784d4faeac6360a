/* Writing what is on the screen to a file. */
#include <limits.h>
#include <strings.h>
#include <sys/stat.h>

#include "output/folded.h"
#include "output/svg.h"
#include "tui/commands/commands.h"
#include "tui/print.h"

enum {
    MOST_NUMBERED = 999
};

enum file_kind {
    FILE_SVG,
    FILE_FOLDED,
    FILE_TEXT,
    FILE_UNKNOWN,
};

static enum file_kind kind_of(const char *path)
{
    static const char *const endings[FILE_UNKNOWN] = {".svg", ".folded", ".txt"};
    const char *dot = strrchr(path, '.');
    enum file_kind kind = FILE_SVG;
    while (kind < FILE_UNKNOWN && !(dot && strcasecmp(dot, endings[kind]) == 0))
        kind++;
    return kind;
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

static bool write_content(struct sink *sink, struct browser *browser, enum file_kind kind,
                          struct error *error)
{
    const struct analysis *analysis = &browser->scene.analysis;
    struct presentation show = browser_presentation(browser);
    if (show.view == VIEW_TREE)
        show.zoom = NULL; /* there it only places the cursor */
    struct svg_options options = svg_defaults();
    if (kind == FILE_SVG)
        return svg_write(sink, analysis, &show, &options, error);
    if (kind == FILE_FOLDED)
        return folded_write_view(sink, analysis, &show, error);
    print_view(sink, browser, browser->width, browser->height, COLORS_NONE);
    return true;
}

static bool write_file(struct browser *browser, const char *path, struct error *error)
{
    if (is_pipe(path))
        return FAIL(error, "%s is a pipe, and the screen cannot wait for its reader", path);
    if (!browser_has_graph(browser))
        return FAIL(error, "There is nothing to write");
    struct sink sink;
    if (!sink_open(&sink, path, error))
        return false;
    browser->task = TASK_WRITE;
    browser->keys_are_commands = true;
    sink.progress = browser->scene.progress;
    if (write_content(&sink, browser, kind_of(path), error))
        return sink_close(&sink, error);
    sink_abandon(&sink);
    return false;
}

static void accept_name(struct browser *browser, const char *text);

static const struct prompt name_prompt = {.label = "Write to: ", .accept = accept_name};

static void write_pending(struct browser *browser)
{
    const char *path = browser->pending_path;
    struct error error;
    char full[PATH_MAX];
    browser_prepare(browser);
    if (write_file(browser, path, &error)) {
        scene_say(&browser->scene, ROLE_GOOD, "Wrote %s", realpath(path, full) ? full : path);
    } else {
        scene_say(&browser->scene, ROLE_ERROR, "%s", error.text);
        browser_ask(browser, &name_prompt, span_of(path), NULL);
    }
}

static void accept_overwrite(struct browser *browser, const char *answer)
{
    if (is_one_of(answer[0], "yY"))
        write_pending(browser);
    else
        browser_ask(browser, &name_prompt, span_of(browser->pending_path), NULL);
}

static void accept_name(struct browser *browser, const char *text)
{
    static const struct prompt overwrite = {
        .label = "Overwrite it? (y/n) ", .accept = accept_overwrite, .one_key = true};
    struct scene *scene = &browser->scene;
    browser->pending_path = scene_keep_path(scene, text);
    if (!*text)
        return;
    if (kind_of(text) == FILE_UNKNOWN) {
        scene_say(scene, ROLE_ERROR, "The name must end in .svg, .folded or .txt");
        browser_ask(browser, &name_prompt, span_of(text), NULL);
    } else if (exists(browser->pending_path) && !is_pipe(browser->pending_path)) {
        scene_say(scene, ROLE_WARNING, "%s exists", text);
        browser_ask(browser, &overwrite, SPAN(""), NULL);
    } else {
        write_pending(browser);
    }
}

/* The first input's name up to its first dot, numbered if that is taken. */
static void propose_name(struct buffer *out, const struct profile *profile)
{
    struct span input = span_of(profile->inputs.items[0].name);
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
    propose_name(&name, browser->scene.profile);
    scene_say(&browser->scene, ROLE_DIM, "Write this view as .svg, .folded or .txt");
    browser_ask(browser, &name_prompt, buffer_span(&name), NULL);
    buffer_free(&name);
}
