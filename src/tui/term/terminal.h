/* The user's terminal as a source of events: keys, resizes, signals and hangups. */
#ifndef NCFLAME_TUI_TERM_TERMINAL_H
#define NCFLAME_TUI_TERM_TERMINAL_H

#include "tui/term/keys.h"
#include "tui/term/screen.h"

struct terminal {
    int fd;
    struct screen *screen;
    struct buffer typed; /* not yet decoded */
    int64_t typed_at;
    struct key last_press;
    int64_t last_press_at;
    bool gone; /* hung up */
};

/* The controlling terminal, which need not be standard input; or -1. */
int terminal_find(void);

/* Whether echo is off, as it is while another program asks for a password. */
bool terminal_is_muted(int fd);

/* Borrows `fd`. */
bool terminal_open(struct terminal *terminal, int fd, bool ascii, bool mouse, struct error *error);
void terminal_close(struct terminal *terminal);

/*
 * Sleeps until a key, a signal, input on `other_fd` (if it is not -1) or the timeout (-1 for
 * none). Returns whether the screen must be drawn again because of the terminal.
 */
bool terminal_wait(struct terminal *terminal, int other_fd, int timeout_ms);

/* Whether it has hung up, or a signal has come to end the program. */
bool terminal_is_over(const struct terminal *terminal);

/* Takes the next key that has arrived. Ctrl-C is a key like any other. */
bool terminal_key(struct terminal *terminal, struct key *key);

/* Reads the key `ahead` positions after the next one, without consuming any. */
bool terminal_peek(const struct terminal *terminal, size_t ahead, struct key *key);

/* Lends it to a program until that ends. On failure errno tells why. */
bool terminal_run(struct terminal *terminal, const char *const argv[]);

/* Stops the job as Ctrl-Z does, and returns when it is continued. */
void terminal_suspend(struct terminal *terminal);

#endif
