/* Brings the view in use up to date, and draws it with the rows around it. */
#ifndef NCFLAME_TUI_DISPLAY_H
#define NCFLAME_TUI_DISPLAY_H

#include "tui/browser.h"

/* Brings the search and the view up to date. */
void display_prepare(struct browser *browser);

/* Has the view carry out an action. Returns whether it means something there. */
bool display_act(struct browser *browser, enum action action);

/* Also takes its size from the canvas. */
struct caret display_draw(struct browser *browser, struct canvas *canvas);

#endif
