#include "tui/browser.h"

#include "query/summary.h"
#include "record/recorder.h"

void browser_init(struct browser *browser, struct loader *loader, const struct query *query,
                  const struct presentation *show, command_writer *write_command)
{
    *browser = (struct browser){
        .loader = loader, .write_command = write_command, .width = 80, .height = 24};
    scene_init(&browser->scene, loader_profile(loader), query, show);
    for (enum view_id id = 0; id < VIEWS; id++)
        browser->states[id] = allocate(1, view_at(id)->size);
    if (show->search)
        history_add(&browser->prompt.searches, show->search);
}

void browser_free(struct browser *browser)
{
    for (enum view_id id = 0; id < VIEWS; id++) {
        view_at(id)->release(browser->states[id]);
        view_at(id)->destroy(browser->states[id]);
        free(browser->states[id]);
    }
    scene_free(&browser->scene);
    ARRAY_FREE(browser->undo);
    prompt_free(&browser->prompt);
    panel_close(&browser->panel);
    buffer_free(&browser->clipboard);
    ARRAY_FREE(browser->foreground);
}

bool browser_awaits_commands(const struct browser *browser)
{
    /* A panel whose choice is being carried out is about to close. */
    enum task task = browser->task;
    bool choice_made = browser->panel.choosing && (task == TASK_CHANGE || task == TASK_GO_BACK);
    return !browser->key_in_hand && !browser->prompt.question &&
           (choice_made || !panel_is_open(&browser->panel));
}

uint32_t browser_function(struct browser *browser)
{
    if (browser->scene.function == NO_ID)
        message_say(&browser->scene.message, ROLE_WARNING, "Move the cursor to a function first");
    return browser->scene.function;
}

struct presentation browser_presentation(struct browser *browser)
{
    const struct view *view = browser_view(browser);
    struct presentation show = browser->scene.show;
    show.zoom = NULL;
    show.select = NULL;
    if (*browser->scene.search.error.text)
        show.search = NULL;
    if (show.view != VIEW_FLAME && view->function && browser->scene.function != NO_ID)
        show.select = answer_name(&browser->scene.answer, browser->scene.function).data;
    if (view->present && browser_has_graph(browser))
        view->present(browser_state(browser), &browser->scene, &show);
    return show;
}

void browser_choose(struct browser *browser, const char *title,
                    void (*chosen)(struct browser *browser))
{
    panel_open(&browser->panel, title, "Enter choose  Space mark several  / search  Esc cancel");
    browser->panel.choosing = true;
    browser->chosen = chosen;
}

struct span browser_program(const struct browser *browser)
{
    const struct profile *profile = browser->scene.profile;
    const struct input *input = profile->inputs.items;
    bool is_plain =
        profile->inputs.count == 1 &&
        (recorder_of(browser->loader) ||
         (span_is(span_basename(span_of(input->name)), "perf.data") && input->recording.program));
    return is_plain ? summary_program(profile, input) : SPAN("");
}
