#ifndef NCFLAME_TUI_TERM_CLIPBOARD_H
#define NCFLAME_TUI_TERM_CLIPBOARD_H

#include "base/span.h"

/* Sends `text` to the terminal's clipboard, and to tmux. Neither confirms that it arrived. */
void clipboard_send(struct span text);

#endif
