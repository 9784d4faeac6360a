/* Everything that a key can do. Dispatch, the hints, help and the manual all use this one table. */
#ifndef NCFLAME_TUI_ACTION_H
#define NCFLAME_TUI_ACTION_H

#include "render/presentation.h"
#include "tui/term/keys.h"

enum action {
    ACTION_NONE,

    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_TOP,
    ACTION_BOTTOM,
    ACTION_SCROLL_UP,
    ACTION_SCROLL_DOWN,
    ACTION_OPEN,
    ACTION_BACK,
    ACTION_RESET,
    ACTION_HOTTEST,
    ACTION_MARK,
    ACTION_INSPECT,

    ACTION_NEXT_VIEW,
    ACTION_PREVIOUS_VIEW,
    ACTION_FLAME_VIEW,
    ACTION_FUNCTIONS_VIEW,
    ACTION_CALLERS_VIEW,
    ACTION_TREE_VIEW,
    ACTION_TIMELINE_VIEW,
    ACTION_EVIDENCE_VIEW,
    ACTION_SOURCE_VIEW,

    ACTION_WAITS,
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,
    ACTION_PAN_LEFT,
    ACTION_PAN_RIGHT,
    ACTION_STACKS,
    ACTION_HEAT_MAP,

    ACTION_SEARCH,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_SEARCH_SELECTED,

    ACTION_SELF,
    ACTION_INVERT,
    ACTION_REVERSE,
    ACTION_CHAINS,
    ACTION_COLORS,
    ACTION_ORDER,

    ACTION_FOCUS,
    ACTION_EXCLUDE,
    ACTION_MERGE,
    ACTION_SHOW_FROM,
    ACTION_FILTER,
    ACTION_COLLAPSE_RECURSION,
    ACTION_BY_MODULE,
    ACTION_OWN_CODE,
    ACTION_MERGE_LINES,
    ACTION_THREADS,
    ACTION_EVENTS,
    ACTION_IDLE,
    ACTION_UNDO,

    ACTION_COMPARE,
    ACTION_NEXT_CHANGE,
    ACTION_PREVIOUS_CHANGE,
    ACTION_PANES,
    ACTION_NORMALIZE,
    ACTION_SWAP,

    ACTION_WRITE,
    ACTION_EDIT,
    ACTION_COPY_STACK,
    ACTION_COPY_COMMAND,

    ACTION_HELP,
    ACTION_FREEZE,
    ACTION_REDRAW,
    ACTION_SUSPEND,
    ACTION_INTERRUPT,
    ACTION_QUIT,
    ACTIONS,
};

#define MAX_ACTION_KEYS 3

struct browser;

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
