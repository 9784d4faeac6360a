/* Loading while browsing: the graph grows, and keys keep working. */
#ifndef NCFLAME_TUI_LOADING_H
#define NCFLAME_TUI_LOADING_H

#include "tui/browser.h"

/* What the event loop should wait for before the next step. */
struct loading_wait {
    int fd;         /* or -1 */
    int timeout_ms; /* or -1 */
    bool changed;   /* the screen is out of date */
};

/* Loads for a moment. A failure ends the browser. */
struct loading_wait loading_step(struct browser *browser);

/* Starts to load a file, and compares with it once it is there. */
void loading_add_base(struct browser *browser, const char *path);

/* Shows what has arrived so far. */
void loading_refresh(struct browser *browser);

/* Shows the final result, once the loader has ended. */
void loading_finish(struct browser *browser);

#endif
