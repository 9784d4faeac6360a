#ifndef NCFLAME_TUI_TERM_CLIPBOARD_H
#define NCFLAME_TUI_TERM_CLIPBOARD_H

#include "base/span.h"

/* Offers `text` to the terminal's clipboard, and to tmux. Neither says whether it took it. */
void clipboard_send(struct span text);

#endif
