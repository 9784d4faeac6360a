/* The one event loop. */
#ifndef NCFLAME_TUI_LOOP_H
#define NCFLAME_TUI_LOOP_H

#include "tui/browser.h"

/*
 * Runs the browser on the terminal `fd` until the user quits, the terminal goes away or a signal
 * ends it. The terminal is restored by then. Fails if the input or the terminal does.
 */
bool loop_run(struct browser *browser, int fd, struct error *error);

#endif
