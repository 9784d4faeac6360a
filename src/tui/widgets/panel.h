/* A framed list over the screen: help, a text to read, or things to choose from. */
#ifndef NCFLAME_TUI_WIDGETS_PANEL_H
#define NCFLAME_TUI_WIDGETS_PANEL_H

#include "base/arena.h"
#include "base/memory.h"
#include "render/canvas.h"
#include "tui/term/keys.h"
#include "tui/widgets/list.h"

#define READING_HINT "Up Down scroll  Esc close"

struct panel_row {
    const char *lead; /* in a column before the text, or NULL */
    const char *text;
    const char *note; /* against the right edge, or NULL */
    bool heading;
    bool marked;
    uint32_t value; /* for the owner */
};

/* All zeros is the closed panel. */
struct panel {
    const char *title;
    const char *hint;
    bool choosing; /* it has a cursor, Space marks rows, and / searches them */
    bool bare;     /* it has no sides, so that its text can be selected with the mouse */
    ARRAY(struct panel_row) rows;
    struct arena texts;
    struct list list; /* of the rows that are shown */

    bool typing;
    struct buffer sought; /* only rows that hold it are shown */
    ARRAY(size_t) found;

    struct region inside; /* as last drawn */
};

enum panel_outcome {
    PANEL_STAYS,
    PANEL_CHOSEN, /* the marked rows; if none was marked, the cursor's now is */
    PANEL_DISMISSED,
};

static inline bool panel_is_open(const struct panel *panel)
{
    return panel->title != NULL;
}

/* The strings must outlive the panel. */
void panel_open(struct panel *panel, const char *title, const char *hint);
void panel_close(struct panel *panel);

/* Copies the row's strings. */
void panel_add(struct panel *panel, struct panel_row row);

/* After an empty row, unless it is the first. */
void panel_add_heading(struct panel *panel, const char *text);

/* Adds `text` as rows of at most `columns`. */
void panel_add_wrapped(struct panel *panel, struct span text, int columns);

/* The same, with every row but the last full, so that nothing is added or lost at the breaks. */
void panel_add_unbroken(struct panel *panel, struct span text, int columns);

/* `action` is what the key is bound to. */
enum panel_outcome panel_key(struct panel *panel, struct key key, enum action action);

void panel_draw(struct panel *panel, struct canvas *canvas);

#endif
