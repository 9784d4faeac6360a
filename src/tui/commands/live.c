/* Commands for a profile that is still arriving, and those that end the browser. */
#include <time.h>
#include <unistd.h>

#include "output/writer.h"
#include "record/recorder.h"
#include "tui/commands/commands.h"
#include "tui/loading.h"

static bool thaw(struct browser *browser)
{
    struct error error;
    bool ok = builder_thaw(&browser->loader->builder, &error);
    if (!ok)
        message_say(&browser->scene.message, ROLE_ERROR, "%s", error.text);
    loading_refresh(browser);
    return ok;
}

void command_freeze(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    if (browser->loader->builder.frozen) {
        thaw(browser);
    } else if (loader_busy(browser->loader) && !browser->loading.adding_base) {
        browser->loader->builder.frozen = true;
        loading_refresh(browser);
        message_say(&scene->message, ROLE_PLAIN,
                    "Frozen; samples go on arriving unseen, and z shows them");
    } else {
        message_say(&scene->message, ROLE_PLAIN,
                    "Nothing is arriving, so there is nothing to freeze");
    }
}

static void accept_name(struct browser *browser, const char *text);

static const struct question name_question = {.label = "Save as: ", .accept = accept_name};

static uint32_t live_input(const struct loader *loader)
{
    return recorder_of(loader) ? loader->recorded_input : loader->piped.input;
}

/* Whether a thaw would move the window away from what is on the screen. */
static bool shows_frozen_window(const struct browser *browser)
{
    const struct loader *loader = browser->loader;
    const struct profile *profile = browser->scene.profile;
    bool any = false;
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        any = any || (series->input == live_input(loader) && series->weight);
    }
    return any && loader->builder.frozen && loader->options.window > 0;
}

static bool save(struct browser *browser, const char *path, struct error *error)
{
    if (access(path, F_OK) == 0)
        return FAIL(error, "%s exists; choose another name", path);
    if (browser->loader->builder.frozen && !shows_frozen_window(browser))
        thaw(browser);
    struct content recording = {.profile = browser->scene.profile,
                                .input = live_input(browser->loader)};
    enum output output = output_for_path(path);
    browser->task = TASK_WRITE;
    return output_write(output_is_export(output) ? output : OUTPUT_PERF_TEXT, path, &recording,
                        browser->progress, error);
}

static void accept_name(struct browser *browser, const char *text)
{
    struct error error;
    const char *path = scene_keep_path(&browser->scene, text);
    if (!*path)
        return;
    browser->quit = save(browser, path, &error);
    if (browser->quit) {
        browser->saved_as = path;
    } else {
        message_say(&browser->scene.message, ROLE_ERROR, "%s", error.text);
        prompt_ask(&browser->prompt, &name_question, span_of(text), NULL);
    }
}

static void propose_name(struct browser *browser)
{
    char stem[64] = "recording";
    struct tm now;
    if (localtime_r(&(time_t){time(NULL)}, &now))
        strftime(stem, sizeof stem, "recording-%Y%m%d-%H%M%S", &now);
    struct buffer name = {0};
    struct error unused;
    buffer_printf(&name, "%s%s", stem,
                  compression_is_built_in(COMPRESSION_GZIP, &unused) ? ".pb.gz" : ".perf");
    if (shows_frozen_window(browser))
        message_say(&browser->scene.message, ROLE_PLAIN,
                    "This saves the frozen window, and nothing later");
    prompt_ask(&browser->prompt, &name_question, buffer_span(&name), NULL);
    buffer_free(&name);
}

static void accept_answer(struct browser *browser, const char *answer)
{
    if (is_one_of(answer[0], "nNq"))
        browser->quit = true;
    else if (answer[0] == '\0' || is_one_of(answer[0], "yY"))
        propose_name(browser);
}

void command_quit(struct browser *browser)
{
    static const struct question question = {
        .label = "Save the recording? (y/n, Esc stays) ", .accept = accept_answer, .one_key = true};
    if (loader_unsaved_input(browser->loader) != NO_ID)
        prompt_ask(&browser->prompt, &question, SPAN(""), NULL);
    else
        browser->quit = true;
}

void command_interrupt(struct browser *browser)
{
    struct recorder *recorder = recorder_of(browser->loader);
    if (recorder && recorder_stop(recorder)) {
        message_say(&browser->scene.message, ROLE_PLAIN, "Stopping the recording…");
    } else if (loader_busy(browser->loader) && loader_has_samples(browser->loader)) {
        loader_stop(browser->loader);
        loading_finish(browser);
    } else {
        command_quit(browser);
    }
}
