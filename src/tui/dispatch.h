/* Hands a key to the prompt, the panel, a command or the view. */
#ifndef NCFLAME_TUI_DISPATCH_H
#define NCFLAME_TUI_DISPATCH_H

#include "tui/browser.h"

void dispatch_key(struct browser *browser, struct key key);

#endif
