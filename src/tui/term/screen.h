/* Shows canvases on a terminal. This is the only code that calls curses. */
#ifndef NCFLAME_TUI_TERM_SCREEN_H
#define NCFLAME_TUI_TERM_SCREEN_H

#include "base/error.h"
#include "render/canvas.h"

/* Where the terminal's own cursor is shown. */
struct caret {
    bool visible;
    int x;
    int y;
};

/* Whether the terminal on `fd` can move its cursor, and what colours it has. Writes nothing. */
bool screen_probe(int fd, enum color_depth *depth);

/* Takes over the terminal on `fd` until screen_close(), exit() or a crash. NULL on failure. */
struct screen *screen_open(int fd, bool ascii, bool mouse, struct error *error);
void screen_close(struct screen *screen);

/* Leave curses mode for a while, and resume it. */
void screen_leave(void);
void screen_return(struct screen *screen);

/* Makes `canvas` blank, with the size and colours that the terminal now has. */
void screen_fit(struct screen *screen, struct canvas *canvas);

/* Sends only what differs from the canvas shown before. */
void screen_show(struct screen *screen, const struct canvas *canvas, struct caret caret);

/* Makes `canvas` a copy of the one shown last. */
void screen_copy(const struct screen *screen, struct canvas *canvas);

/* Sends bytes to the terminal as they are. */
void screen_send(struct span bytes);

#endif
