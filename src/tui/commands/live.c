/* Commands for a profile that is still arriving, and those that end the browser. */
#include <time.h>
#include <unistd.h>

#include "output/writer.h"
#include "tui/commands/commands.h"

static bool thaw(struct browser *browser)
{
    struct error error;
    bool ok = builder_thaw(&browser->loader->builder, &error);
    if (!ok)
        scene_say(&browser->scene, ROLE_ERROR, "%s", error.text);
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
        scene_say(scene, ROLE_PLAIN, "Frozen; samples go on arriving unseen, and z shows them");
    } else {
        scene_say(scene, ROLE_PLAIN, "Nothing is arriving, so there is nothing to freeze");
    }
}

static void accept_name(struct browser *browser, const char *text);

static const struct question name_question = {.label = "Save as: ", .accept = accept_name};

static bool save(struct browser *browser, const char *path, struct error *error)
{
    if (access(path, F_OK) == 0)
        return FAIL(error, "%s exists; choose another name", path);
    thaw(browser);
    struct content recording = {.profile = browser->scene.profile,
                                .input = browser->loader->recorded_input};
    return output_write(OUTPUT_PERF_TEXT, path, &recording, NULL, error);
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
        scene_say(&browser->scene, ROLE_ERROR, "%s", error.text);
        prompt_ask(&browser->prompt, &name_question, span_of(text), NULL);
    }
}

static void accept_answer(struct browser *browser, const char *answer)
{
    char name[64] = "";
    struct tm now;
    if (is_one_of(answer[0], "nNq")) {
        browser->quit = true;
    } else if (answer[0] == '\0' || is_one_of(answer[0], "yY")) {
        if (localtime_r(&(time_t){time(NULL)}, &now))
            strftime(name, sizeof name, "recording-%Y%m%d-%H%M%S.perf", &now);
        prompt_ask(&browser->prompt, &name_question, span_of(name), NULL);
    }
}

void command_quit(struct browser *browser)
{
    static const struct question question = {
        .label = "Save the recording? (y/n, Esc stays) ", .accept = accept_answer, .one_key = true};
    const struct recorder *recorder = browser->loader->recorder;
    if (recorder && (!recorder->saved.path || recorder->saved.failure) &&
        loader_has_samples(browser->loader))
        prompt_ask(&browser->prompt, &question, SPAN(""), NULL);
    else
        browser->quit = true;
}

void command_interrupt(struct browser *browser)
{
    struct recorder *recorder = browser->loader->recorder;
    if (recorder && recorder_stop(recorder)) {
        scene_say(&browser->scene, ROLE_PLAIN, "Stopping the recording…");
    } else if (loader_busy(browser->loader) && loader_has_samples(browser->loader)) {
        loader_stop(browser->loader);
        loading_finish(browser);
    } else {
        command_quit(browser);
    }
}
