/* The state of the whole interface apart from the terminal. */
#ifndef NCFLAME_TUI_BROWSER_H
#define NCFLAME_TUI_BROWSER_H

#include "base/system/child.h"
#include "load/loader.h"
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

/* What is being worked on, in case it takes long. */
enum task {
    TASK_SHOW,
    TASK_REFRESH, /* of a graph that is still growing */
    TASK_CHANGE,
    TASK_GO_BACK,
    TASK_WRITE,
    TASKS,
};

/* How far the screen has followed the loader. All zeros at first. */
struct loading {
    bool adding_base;       /* what is being loaded is to be compared with */
    uint32_t inputs_before; /* that one */
    uint64_t analysed_revision;
    int64_t next_analysis; /* the earliest time for another */
    int64_t next_progress;
    bool kernel_advice_shown;
};

/* Must stay where it is. */
struct browser {
    struct scene scene;
    ARRAY(struct query) undo;
    struct progress *progress; /* of long work; or NULL */
    enum task task;

    struct loader *loader;
    struct loading loading;
    command_writer *write_command;

    int width;
    int height;
    enum color_depth depth;
    struct region region; /* of the view */
    void *states[VIEWS];
    enum view_id prepared_view;
    bool seek_function; /* the view has yet to go to the scene's function */
    bool seeks_trigger; /* of a snapshot, once that has loaded */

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
    return browser->states[browser->scene.show.view];
}

/* Whether the view has anything to show. */
static inline bool browser_has_graph(const struct browser *browser)
{
    return browser->scene.answer.ready &&
           costs_any(analysis_total(&browser->scene.answer.analysis));
}

/* Whether the keys that wait are commands, and not for a prompt or a panel. */
bool browser_awaits_commands(const struct browser *browser);

/* The name of the function under the cursor; or NO_ID, after saying that there is none. */
uint32_t browser_function(struct browser *browser);

/* The presentation that gives what is on the screen, zoom included. */
struct presentation browser_presentation(struct browser *browser);

/* Opens the panel for a choice. `chosen` reads its marks. */
void browser_choose(struct browser *browser, const char *title,
                    void (*chosen)(struct browser *browser));

/* browser_query.c */

/* Runs the query again. The views are released, and keep their places by name. */
bool browser_analyse(struct browser *browser, enum task task);

/* The same without a new analysis, so that the profile may be renumbered. */
void browser_drop_analysis(struct browser *browser);

/* Changes the query, or says why that fails and keeps the old one. The views are released. */
bool browser_set_query(struct browser *browser, const struct query *query);

/* The same with the query that a view has asked for, if it has. */
void browser_grant_request(struct browser *browser);

/* Goes back to the query before. False if there is none. */
bool browser_undo(struct browser *browser);

/* What was recorded, for an input whose own name tells nothing, such as perf.data; or empty. */
struct span browser_program(const struct browser *browser);

#endif
