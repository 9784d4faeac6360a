#include "tui/busy.h"

#include "base/system/clock.h"
#include "record/recorder.h"
#include "tui/keymap.h"

enum {
    QUIET_MS = 100,
    LOOK_MS = 30,
    GAUGE_WIDTH = 20,
    LEAST_WIDTH_FOR_GAUGE = 70,
};

static const struct {
    const char *name; /* NULL if it is not worth showing */
    bool cancellable;
} tasks[TASKS] = {
    [TASK_SHOW] = {"Working", false},  [TASK_REFRESH] = {NULL, false},
    [TASK_CHANGE] = {"Working", true}, [TASK_GO_BACK] = {"Going back", false},
    [TASK_WRITE] = {"Writing", true},
};

/* Neither a file that is being written nor a recording is given up for it. */
static bool may_quit(const struct browser *browser)
{
    return browser->task != TASK_WRITE && !recorder_of(browser->loader) &&
           loader_unsaved_input(browser->loader) == NO_ID;
}

static void draw_hint(struct pen *pen, const char *key, const char *effect)
{
    pen_take(pen, 2);
    pen_say(pen, ROLE_KEY, key);
    pen_take(pen, 1);
    pen_say(pen, ROLE_PLAIN, effect);
}

static void draw_gauge(struct pen *pen, double share)
{
    int done = (int)(share * GAUGE_WIDTH);
    pen_take(pen, 1);
    if (pen->canvas->width >= LEAST_WIDTH_FOR_GAUGE) {
        pen_repeat(pen, U'█', done);
        pen_role(pen, ROLE_DIM);
        pen_repeat(pen, U'·', GAUGE_WIDTH - done);
        pen_take(pen, 1);
    }
    pen_role(pen, ROLE_WARNING);
    pen_printf(pen, "%2.0f%%", share * 100);
}

static void paint(struct busy *busy, double share)
{
    struct canvas *canvas = &(struct canvas){0};
    screen_copy(busy->terminal->screen, canvas);
    struct pen pen = pen_in(canvas, (struct region){0, canvas->height - 1, canvas->width, 1}, 0);
    struct pen blank = pen;
    pen_fill(&blank, ' ');
    pen_take(&pen, 1);
    pen_say(&pen, ROLE_WARNING, tasks[busy->browser->task].name);
    if (share >= 0)
        draw_gauge(&pen, share);
    if (tasks[busy->browser->task].cancellable)
        draw_hint(&pen, "Esc", "cancel");
    if (may_quit(busy->browser))
        draw_hint(&pen, "q", "quit");
    screen_show(busy->terminal->screen, canvas, (struct caret){0});
    canvas_free(canvas);
    busy->painted = true;
}

/* The first waiting key that is not passive, and how many keys there are up to it. */
static enum action next_command(const struct terminal *terminal, size_t *count)
{
    struct key key;
    for (*count = 1; terminal_peek(terminal, *count - 1, &key); ++*count) {
        if (!action_at(action_of_key(key))->passive)
            return action_of_key(key);
    }
    return ACTION_NONE;
}

static void drop_keys(struct terminal *terminal, size_t count)
{
    for (struct key key; count > 0; count--)
        terminal_key(terminal, &key);
}

/* Carries out a waiting key that need not wait. Returns whether the work goes on. */
static bool handle_waiting_keys(struct busy *busy, bool can_fail)
{
    struct browser *browser = busy->browser;
    size_t count = 0;
    enum action action =
        browser_awaits_commands(browser) ? next_command(busy->terminal, &count) : ACTION_NONE;
    bool cancels = action == ACTION_BACK || action == ACTION_INTERRUPT;
    if (cancels && tasks[browser->task].cancellable) {
        drop_keys(busy->terminal, can_fail ? count : 0);
        return !can_fail;
    }
    if (cancels && browser->task == TASK_GO_BACK) {
        drop_keys(busy->terminal, count); /* it is impatience, and no wish to go back further */
    } else if (action == ACTION_SUSPEND && count == 1) {
        drop_keys(busy->terminal, count);
        terminal_suspend(busy->terminal);
    } else if (may_quit(browser) && (action == ACTION_QUIT || (action == ACTION_INTERRUPT &&
                                                               !loader_busy(browser->loader)))) {
        drop_keys(busy->terminal, count);
        browser->quit = true;
    }
    return !browser->quit;
}

static bool report(struct progress *progress, double share, bool can_fail)
{
    struct busy *busy = (struct busy *)progress;
    struct browser *browser = busy->browser;
    if (browser->quit || clock_ms() < busy->next_look)
        return !browser->quit;
    busy->painted = terminal_wait(busy->terminal, -1, 0) || busy->painted;
    browser->quit = terminal_is_over(busy->terminal);
    if (browser->quit || !handle_waiting_keys(busy, can_fail))
        return false;
    if (tasks[browser->task].name)
        paint(busy, share);
    busy->next_look = clock_ms() + LOOK_MS;
    return true;
}

void busy_init(struct busy *busy, struct browser *browser, struct terminal *terminal)
{
    *busy = (struct busy){.progress = {report}, .browser = browser, .terminal = terminal};
    busy_rest(busy);
}

bool busy_rest(struct busy *busy)
{
    bool painted = busy->painted;
    busy->painted = false;
    busy->next_look = clock_ms() + QUIET_MS;
    return painted;
}
