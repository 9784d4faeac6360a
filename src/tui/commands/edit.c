/* Opening the selected line in the user's editor. */
#include <limits.h>
#include <stdlib.h>
#include <wordexp.h>

#include "model/symbol.h"
#include "query/lines/line_costs.h"
#include "tui/commands/commands.h"
#include "tui/widgets/listing.h"

static struct source_line selected_line(struct browser *browser)
{
    const struct scene *scene = &browser->scene;
    struct named_line named;
    if (browser_view(browser)->line)
        return browser_view(browser)->line(browser_state(browser));
    if (scene->function == NO_ID)
        return (struct source_line){NO_ID, 0};
    struct source_line line = line_of_function(&scene->answer.analysis, scene->function);
    if (line.file == NO_ID && symbol_has_line(answer_name(&scene->answer, scene->function), &named))
        return (struct source_line){
            strings_intern(&scene->answer.analysis.lines->files, named.file), named.line};
    return line;
}

static const char *chosen_editor(void)
{
    const char *names[] = {getenv("VISUAL"), getenv("EDITOR")};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (span_trim(span_of(names[i])).length)
            return names[i];
    }
    return "vi";
}

/* The path is absolute, so that no editor takes it for an option. Most know "+LINE". */
static void add_location(struct browser *browser, const char *path, uint32_t line)
{
    struct arguments *command = &browser->foreground;
    struct span editor = span_basename(span_of(command->items[0]));
    bool is_code = span_is(editor, "code") || span_is(editor, "codium");
    bool joins = is_code || span_is(editor, "subl") || span_is(editor, "zed");
    struct buffer word = {0};
    buffer_printf(&word, "%s%s%u", joins ? path : "", joins ? ":" : "+", MAX(line, 1));
    if (is_code)
        ARRAY_PUSH(*command, "--goto");
    ARRAY_PUSH(*command, scene_keep(&browser->scene, buffer_span(&word)));
    if (!joins)
        ARRAY_PUSH(*command, scene_keep(&browser->scene, span_of(path)));
    ARRAY_PUSH(*command, NULL);
    buffer_free(&word);
}

static void ask_for_editor(struct browser *browser, const char *path, uint32_t line)
{
    wordexp_t words = {0};
    browser->foreground.count = 0;
    if (wordexp(chosen_editor(), &words, WRDE_NOCMD) != 0) {
        message_say(&browser->scene.message, ROLE_ERROR, "The editor '%s' is no plain command",
                    chosen_editor());
        return;
    }
    for (size_t i = 0; i < words.we_wordc; i++)
        ARRAY_PUSH(browser->foreground, scene_keep(&browser->scene, span_of(words.we_wordv[i])));
    if (words.we_wordc)
        add_location(browser, path, line);
    wordfree(&words);
}

void command_edit(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    struct source_line line = selected_line(browser);
    struct span name = line_table_file(scene->answer.analysis.lines, line.file);

    struct source_file file;
    char path[PATH_MAX];
    if (source_file_open(&file, name, &scene->show.source_maps,
                         listing_input(&scene->answer.analysis.selection, SIDE_MAIN)) &&
        realpath(buffer_string(&file.path), path))
        ask_for_editor(browser, path, line.number);
    else if (name.length)
        message_say(&scene->message, ROLE_WARNING, "%.*s is not here%s", SPAN_ARGS(name),
                    scene->show.source_maps.count ? ", nor where --source-map puts it"
                                                  : "; see --source-map");
    else
        message_say(&scene->message, ROLE_WARNING, "No line is known here; 7 tells why");
    source_file_free(&file);
    source_view.release(browser->states[VIEW_SOURCE]); /* so that it reads the file again */
}
