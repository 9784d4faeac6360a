/* One line of text being typed, with the usual editing keys and a history. */
#ifndef NCFLAME_TUI_WIDGETS_EDITOR_H
#define NCFLAME_TUI_WIDGETS_EDITOR_H

#include "base/memory.h"
#include "render/canvas.h"
#include "tui/term/keys.h"

/* Earlier entries, the newest last. The strings are borrowed. */
struct history {
    const char **items;
    size_t count;
    size_t capacity;
};

struct editor {
    struct buffer text;
    size_t caret;
    const struct history *history; /* may be NULL */
    size_t recalled;               /* how far back in it */
    struct buffer draft;           /* the text before any was recalled */
};

/* The editor may be all zeros before. */
void editor_start(struct editor *editor, struct span text, const struct history *history);
void editor_free(struct editor *editor);

void editor_key(struct editor *editor, struct key key);

/* Draws the part around the caret, and returns the caret's column. */
int editor_draw(const struct editor *editor, struct pen *pen);

void history_add(struct history *history, const char *entry);

#endif
