#include "tui/loop.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>

#include "base/system/clock.h"
#include "tui/busy.h"
#include "tui/commands/commands.h"
#include "tui/dispatch.h"
#include "tui/display.h"
#include "tui/keymap.h"
#include "tui/loading.h"
#include "tui/term/clipboard.h"
#include "tui/term/terminal.h"

enum {
    HEAD_START_MS = 30,
    PASSWORD_MS = 700,
    LOOK_AGAIN_MS = 50,
};

static bool is_silent_pipe(const struct loader *loader)
{
    return loader->reading && !loader->live && loader->file < 0 && loader->stream.layers == 0 &&
           loader->stream.bytes_read == 0;
}

/*
 * Loads for a moment before the screen is taken, so that a small profile appears whole and a bad
 * one leaves the screen alone. The writer of a silent pipe gets longer: it may be sudo or ssh,
 * about to ask for a password on this terminal.
 */
static void give_head_start(struct browser *browser, int fd)
{
    struct loader *loader = browser->loader;
    int64_t start = clock_ms();
    enum load_state state = LOAD_MORE;
    while (state == LOAD_MORE || state == LOAD_WAIT) {
        int64_t waited = clock_ms() - start;
        bool asking = is_silent_pipe(loader) && (waited < PASSWORD_MS || terminal_is_muted(fd));
        if (waited >= HEAD_START_MS && !asking)
            return;
        if (state == LOAD_WAIT)
            poll(&(struct pollfd){.fd = loader_fd(loader), .events = POLLIN}, 1,
                 asking ? LOOK_AGAIN_MS : (int)(HEAD_START_MS - waited));
        state = loader_step(loader, &browser->error);
    }
    if (state == LOAD_DONE)
        loading_finish(browser);
    else
        browser->failed = browser->quit = true;
}

/* Handles all the keys that have arrived, so that a held key never lags on a slow line. */
static bool drain_keys(struct browser *browser, struct terminal *terminal)
{
    bool any = false;
    for (struct key key;
         !browser->quit && !terminal_is_over(terminal) && terminal_key(terminal, &key);
         any = true) {
        if (action_of_key(key) == ACTION_SUSPEND)
            terminal_suspend(terminal);
        else if (action_of_key(key) == ACTION_REDRAW)
            screen_return(terminal->screen);
        else
            dispatch_key(browser, key);
        if (browser->clipboard.length)
            clipboard_send(buffer_span(&browser->clipboard));
        browser->clipboard.length = 0;
        if (browser->foreground.count && !terminal_run(terminal, browser->foreground.items))
            message_say(&browser->scene.message, ROLE_ERROR, "Cannot run %s: %s; set $EDITOR",
                        browser->foreground.items[0], strerror(errno));
        browser->foreground.count = 0;
    }
    return any;
}

static void paint(struct browser *browser, struct screen *screen, struct canvas *canvas)
{
    screen_fit(screen, canvas);
    if (browser->seeks_trigger && !loader_busy(browser->loader)) {
        browser->seeks_trigger = false;
        browser->width = MAX(canvas->width, LEAST_WIDTH);
        browser->height = MAX(canvas->height, LEAST_HEIGHT);
        command_show_trigger(browser);
    }
    struct caret caret = display_draw(browser, canvas);
    if (!browser->quit)
        screen_show(screen, canvas, caret);
}

static bool must_end(const struct browser *browser, const struct terminal *terminal)
{
    return browser->quit || terminal_is_over(terminal);
}

static void run(struct browser *browser, struct terminal *terminal)
{
    struct canvas canvas = {0};
    struct busy busy;
    screen_fit(terminal->screen, &canvas);
    busy_init(&busy, browser, terminal);
    browser->progress = &busy.progress;
    if (loader_busy(browser->loader) && loader_has_samples(browser->loader))
        loading_refresh(browser); /* what the head start has loaded */
    struct loading_wait wait = {.fd = -1, .timeout_ms = 0, .changed = true};
    for (bool stale = false; !must_end(browser, terminal);) {
        if (busy_rest(&busy) || stale || wait.changed)
            paint(browser, terminal->screen, &canvas);
        /* Long work takes in keys and signals, and leaves them to be dealt with here. */
        stale = busy_rest(&busy);
        if (stale || must_end(browser, terminal) || terminal_peek(terminal, 0, &(struct key){0}))
            wait.timeout_ms = 0;
        stale = terminal_wait(terminal, wait.fd, wait.timeout_ms) || stale;
        busy_rest(&busy);
        stale = drain_keys(browser, terminal) || stale;
        if (!must_end(browser, terminal))
            wait = loading_step(browser);
    }
    browser->progress = NULL;
    canvas_free(&canvas);
}

bool loop_run(struct browser *browser, int fd, struct error *error)
{
    give_head_start(browser, fd);
    if (!browser->failed) {
        struct terminal terminal;
        const struct presentation *show = &browser->scene.show;
        if (!terminal_open(&terminal, fd, show->ascii, !show->no_mouse, error))
            return false;
        run(browser, &terminal);
        terminal_close(&terminal);
        if (terminal.gone)
            raise(SIGHUP); /* the same end, whether the signal or the dead line is seen first */
    }
    *error = browser->error;
    return !browser->failed;
}
