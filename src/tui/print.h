/* A view as lines of text. */
#ifndef NCFLAME_TUI_PRINT_H
#define NCFLAME_TUI_PRINT_H

#include "output/sink.h"
#include "tui/browser.h"

/*
 * Writes the browser's view whole, without cursor or hints. `height` is that of the window for
 * which chains are folded. The browser is as it was afterwards.
 */
void print_view(struct sink *sink, struct browser *browser, int width, int height,
                enum color_depth depth);

#endif
