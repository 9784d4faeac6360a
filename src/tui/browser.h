/* The whole interface apart from the terminal: it takes keys and draws on a canvas. */
#ifndef NCFLAME_TUI_BROWSER_H
#define NCFLAME_TUI_BROWSER_H

#include "load/loader.h"
#include "tui/term/screen.h"
#include "tui/views/view.h"
#include "tui/widgets/editor.h"
#include "tui/widgets/panel.h"

enum {
    LEAST_WIDTH = 20,
    LEAST_HEIGHT = 5,
};

/* A question on the last line. */
struct prompt {
    const char *label;
    void (*accept)(struct browser *browser, const char *text); /* the text lasts */
    void (*change)(struct browser *browser, const char *text); /* may be NULL */
    void (*cancel)(struct browser *browser);                   /* may be NULL */
    bool one_key;                                              /* the first letter is the answer */
    char passes; /* a key that cancels it, so that the key that opened it can go on */
};

/* What the browser is doing, in case it takes long. */
enum task {
    TASK_SHOW,
    TASK_REFRESH, /* of a graph that is still growing */
    TASK_CHANGE,
    TASK_GO_BACK,
    TASK_WRITE,
    TASKS,
};

/* Appends the command that opens a view. The options' spellings are the caller's business. */
typedef void command_writer(struct buffer *out, const struct profile *profile,
                            const struct read_options *read, const struct query *query,
                            const struct presentation *show);

/* Must stay where it is. */
struct browser {
    struct scene scene;
    struct loader *loader;
    command_writer *write_command;
    ARRAY(struct query) undo;
    size_t quick_undo; /* the count at which undoing only turns the graph back; or 0 */
    void *states[VIEWS];
    enum view_id prepared_view;
    uint32_t function;  /* the name that was last under the cursor, or NO_ID */
    bool seek_function; /* the view has yet to go to it */

    int width;
    int height;
    enum color_depth depth;
    struct region region; /* of the view */

    const struct prompt *prompt; /* or NULL */
    struct editor editor;
    struct history searches;
    struct history filters;
    const char *old_search; /* what cancelling the prompt brings back */
    bool search_stale;
    const char *pending_path; /* what is being asked about */

    struct panel panel;
    void (*chosen)(struct browser *browser); /* reads the panel's marks */

    enum task task;
    bool keys_are_commands; /* those that wait are not for a prompt or a panel */

    struct buffer clipboard; /* for the event loop to send */

    bool adding_base; /* what is being loaded is to be compared with */
    uint64_t analysed_revision;
    int64_t next_analysis; /* while loading: the earliest time for another */
    int64_t next_progress;
    size_t warnings_shown;

    const char *saved_as; /* the recording, on quitting; or NULL */
    bool quit;
    bool failed;
    struct error error; /* why it failed; or why there is no analysis yet */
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
    return browser->scene.ready && costs_any(analysis_total(&browser->scene.analysis));
}

/* Runs the query again. On failure the reason is in `error`, and there is no analysis. */
bool browser_analyse(struct browser *browser);

/* The same, for what has arrived meanwhile: the user did not ask for it, and is not told. */
bool browser_refresh(struct browser *browser);

/* Turns the graph bottom-up or back, if that can be done without running the query again. */
bool browser_reverse(struct browser *browser);

/* Changes the query, or says why that fails and keeps the old one. */
bool browser_set_query(struct browser *browser, const struct query *query);

/* Goes back to the query before. False if there is none. */
bool browser_undo(struct browser *browser);

/* Brings the search and the view up to date. */
void browser_prepare(struct browser *browser);

void browser_key(struct browser *browser, struct key key);

/* Has the view carry out an action. Returns whether it means something there. */
bool browser_view_act(struct browser *browser, enum action action);

/* The name of the function under the cursor; or NO_ID, after saying that there is none. */
uint32_t browser_function(struct browser *browser);

/* The presentation that gives what is on the screen, zoom included. */
struct presentation browser_presentation(struct browser *browser);

void browser_ask(struct browser *browser, const struct prompt *prompt, struct span text,
                 const struct history *history);

/* Opens the panel for a choice. `chosen` reads its marks. */
void browser_choose(struct browser *browser, const char *title,
                    void (*chosen)(struct browser *browser));

/* Also takes its size from the canvas. */
struct caret browser_draw(struct browser *browser, struct canvas *canvas);

#endif
