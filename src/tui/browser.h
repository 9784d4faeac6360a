/* The whole interface apart from the terminal: it takes keys and draws on a canvas. */
#ifndef NCFLAME_TUI_BROWSER_H
#define NCFLAME_TUI_BROWSER_H

#include "load/loader.h"
#include "tui/loading.h"
#include "tui/prompt.h"
#include "tui/term/screen.h"
#include "tui/views/view.h"
#include "tui/widgets/panel.h"

enum {
    LEAST_WIDTH = 20,
    LEAST_HEIGHT = 5,
};

/* Appends the command that opens a view. The options' spellings are the caller's business. */
typedef void command_writer(struct buffer *out, const struct profile *profile,
                            const struct read_options *read, const struct query *query,
                            const struct presentation *show);

/* Must stay where it is. */
struct browser {
    struct scene scene;
    struct loader *loader;
    struct loading loading;
    command_writer *write_command;

    int width;
    int height;
    enum color_depth depth;
    struct region region; /* of the view */
    enum view_id prepared_view;

    struct prompt prompt;
    struct panel panel;
    void (*chosen)(struct browser *browser); /* reads the panel's marks */
    bool key_in_hand;        /* it may yet open a prompt, for which the waiting keys are meant */
    struct buffer clipboard; /* for the event loop to send */
    struct arguments foreground; /* and a program for it to give the terminal to; ends with NULL */

    const char *saved_as; /* the recording, on quitting; or NULL */
    bool quit;
    bool failed;
    struct error error; /* why it failed */
};

void browser_init(struct browser *browser, struct loader *loader, const struct query *query,
                  const struct presentation *show, command_writer *write_command);
void browser_free(struct browser *browser);

static inline const struct view *browser_view(const struct browser *browser)
{
    return view_at(browser->scene.show.view);
}

static inline void *browser_state(const struct browser *browser)
{
    return browser->scene.states[browser->scene.show.view];
}

/* Whether the view has anything to show. */
static inline bool browser_has_graph(const struct browser *browser)
{
    return browser->scene.ready && costs_any(analysis_total(&browser->scene.analysis));
}

/* Whether the keys that wait are commands, and not for a prompt or a panel. */
bool browser_awaits_commands(const struct browser *browser);

/* Brings the search and the view up to date. */
void browser_prepare(struct browser *browser);

void browser_key(struct browser *browser, struct key key);

/* Has the view carry out an action. Returns whether it means something there. */
bool browser_view_act(struct browser *browser, enum action action);

/* The name of the function under the cursor; or NO_ID, after saying that there is none. */
uint32_t browser_function(struct browser *browser);

/* The presentation that gives what is on the screen, zoom included. */
struct presentation browser_presentation(struct browser *browser);

/* Opens the panel for a choice. `chosen` reads its marks. */
void browser_choose(struct browser *browser, const char *title,
                    void (*chosen)(struct browser *browser));

/* Also takes its size from the canvas. */
struct caret browser_draw(struct browser *browser, struct canvas *canvas);

#endif
