#include "tui/term/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/child.h"
#include "base/system/clock.h"
#include "base/system/interrupt.h"

enum {
    ESCAPE_MS = 50,    /* how long to wait for a sequence after a lone Esc */
    SEQUENCE_MS = 500, /* and for the end of one that has begun */
    DOUBLE_PRESS_MS = 400,
    READ_SIZE = 4096,
};

static volatile sig_atomic_t resized;
static volatile sig_atomic_t stop_requested;
static volatile sig_atomic_t continued;

static void handle_signal(int number)
{
    if (number == SIGWINCH)
        resized = 1;
    else if (number == SIGTSTP)
        stop_requested = 1;
    else
        continued = 1;
}

static void catch_signal(int number)
{
    struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

int terminal_find(void)
{
    int fd = open("/dev/tty", O_RDWR | O_CLOEXEC);
    const char *name = fd < 0 ? ttyname(STDOUT_FILENO) : NULL;
    return name ? open(name, O_RDWR | O_CLOEXEC | O_NOCTTY) : fd;
}

bool terminal_is_muted(int fd)
{
    struct termios modes;
    return tcgetattr(fd, &modes) == 0 && !(modes.c_lflag & ECHO);
}

bool terminal_open(struct terminal *terminal, int fd, bool ascii, bool mouse, struct error *error)
{
    /* First, because curses installs its own handlers where it finds none. */
    interrupt_catch();
    catch_signal(SIGWINCH);
    catch_signal(SIGTSTP);
    catch_signal(SIGCONT);
    *terminal = (struct terminal){.fd = fd, .screen = screen_open(fd, ascii, mouse, error)};
    return terminal->screen != NULL;
}

void terminal_close(struct terminal *terminal)
{
    screen_close(terminal->screen);
    signal(SIGTSTP, SIG_DFL);
    buffer_free(&terminal->typed);
}

static void stop(struct terminal *terminal, pid_t target)
{
    screen_leave();
    signal(SIGTSTP, SIG_DFL);
    kill(target, SIGTSTP);
    catch_signal(SIGTSTP);
    screen_return(terminal->screen);
}

bool terminal_run(struct terminal *terminal, const char *const argv[])
{
    screen_leave();
    signal(SIGTSTP, SIG_DFL); /* the two are suspended together */
    bool ran = child_run_on(terminal->fd, argv);
    int reason = errno;
    catch_signal(SIGTSTP);
    if (interrupt_pending() == SIGINT)
        interrupt_clear(); /* it was meant for the program */
    screen_return(terminal->screen);
    errno = reason;
    return ran;
}

void terminal_suspend(struct terminal *terminal)
{
    stop(terminal, 0); /* the whole pipeline, as the terminal driver would */
}

/* Milliseconds left to wait for the rest of a key sequence; 0 or less after the timeout. */
static int64_t key_timeout_left(const struct terminal *terminal)
{
    return terminal->typed_at + (terminal->typed.length == 1 ? ESCAPE_MS : SEQUENCE_MS) -
           clock_ms();
}

static void read_keys(struct terminal *terminal)
{
    ssize_t got = read(terminal->fd, buffer_reserve(&terminal->typed, READ_SIZE), READ_SIZE);
    if (got > 0) {
        terminal->typed.length += (size_t)got;
        terminal->typed_at = clock_ms();
    } else if (got == 0 || (errno != EINTR && errno != EAGAIN)) {
        terminal->gone = true;
    }
}

/* Blocks signals until ppoll() starts, so that none is missed after the flags are checked. */
static void wait_for_input(struct pollfd fds[2], int64_t timeout_ms)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    struct timespec timeout = {(time_t)(timeout_ms / 1000), (long)(timeout_ms % 1000 * 1000000)};
    if (!resized && !stop_requested && !continued && !interrupt_pending())
        ppoll(fds, 2, timeout_ms < 0 ? NULL : &timeout, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

bool terminal_wait(struct terminal *terminal, int other_fd, int timeout_ms)
{
    int64_t timeout = timeout_ms;
    if (terminal->typed.length && (timeout < 0 || key_timeout_left(terminal) < timeout))
        timeout = MAX(key_timeout_left(terminal), 0);
    struct pollfd fds[2] = {{.fd = terminal->fd, .events = POLLIN},
                            {.fd = other_fd, .events = POLLIN}};
    wait_for_input(fds, timeout);
    if (fds[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        terminal->gone = true;
    else if (fds[0].revents)
        read_keys(terminal);

    if (stop_requested)
        stop(terminal, getpid());
    else if (continued)
        screen_return(terminal->screen);
    bool redraw = resized || stop_requested || continued;
    resized = stop_requested = continued = 0;
    return redraw;
}

bool terminal_is_over(const struct terminal *terminal)
{
    return terminal->gone || (interrupt_pending() && interrupt_pending() != SIGINT);
}

static void detect_double_press(struct terminal *terminal, struct key *key)
{
    if (key->x == terminal->last_press.x && key->y == terminal->last_press.y &&
        terminal->last_press.code == INPUT_PRESS &&
        clock_ms() - terminal->last_press_at < DOUBLE_PRESS_MS)
        key->code = INPUT_DOUBLE_PRESS;
    terminal->last_press = *key;
    terminal->last_press_at = clock_ms();
}

bool terminal_key(struct terminal *terminal, struct key *key)
{
    if (interrupt_pending() == SIGINT) {
        interrupt_clear();
        *key = (struct key){.code = CONTROL('c')};
        return true;
    }
    size_t length = key_decode(buffer_span(&terminal->typed), key_timeout_left(terminal) <= 0, key);
    buffer_splice(&terminal->typed, 0, length, SPAN(""));
    if (key->code == INPUT_PRESS)
        detect_double_press(terminal, key);
    return length > 0;
}

bool terminal_peek(const struct terminal *terminal, size_t ahead, struct key *key)
{
    *key = (struct key){.code = CONTROL('c')};
    struct span rest = buffer_span(&terminal->typed);
    for (size_t i = interrupt_pending() == SIGINT; i <= ahead; i++) {
        size_t length = key_decode(rest, key_timeout_left(terminal) <= 0, key);
        if (length == 0)
            return false;
        rest = span_from(rest, length);
    }
    return true;
}
