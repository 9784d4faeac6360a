/* The keys of each action. Dispatch, the hints, help and the manual all use this one table. */
#ifndef NCFLAME_TUI_KEYMAP_H
#define NCFLAME_TUI_KEYMAP_H

#include "tui/browser.h"

#define MAX_ACTION_KEYS 3

struct action_entry {
    const char *heading;                  /* starts a group in help; NULL continues one */
    const char *help;                     /* NULL leaves it out of help */
    void (*run)(struct browser *browser); /* NULL leaves it to the view */
    uint32_t keys[MAX_ACTION_KEYS];
    bool opens_view;
    enum view_id view;
    bool passive; /* it only changes how things are shown, so a later Esc or q may skip it */
    bool always;  /* it works while there is nothing to show */
};

const struct action_entry *action_at(enum action action);

enum action action_of_key(struct key key);

/* Appends the keys of an action: "Esc Bksp". */
void action_append_keys(struct buffer *out, enum action action);

#endif
