/* Keeps the screen alive while the browser is in the middle of long work. */
#ifndef NCFLAME_TUI_BUSY_H
#define NCFLAME_TUI_BUSY_H

#include "tui/browser.h"
#include "tui/term/terminal.h"

/*
 * Once work has gone on for a moment, the last row shows its progress. Then the keys that cancel
 * or quit take effect at once, and the others wait for their turn.
 */
struct busy {
    struct progress progress;
    struct browser *browser;
    struct terminal *terminal;
    int64_t next_look;
    bool painted; /* the screen must be drawn again */
};

void busy_init(struct busy *busy, struct browser *browser, struct terminal *terminal);

/* Starts the moment anew. Returns whether the screen must be drawn again. */
bool busy_rest(struct busy *busy);

#endif
