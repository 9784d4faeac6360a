#include "tui/action.h"

#include "tui/commands/commands.h"

static const struct action_entry actions[ACTIONS] = {
    [ACTION_UP] = {.heading = "Move", .keys = {INPUT_UP, 'k'}, .help = "up"},
    [ACTION_DOWN] = {.keys = {INPUT_DOWN, 'j'}, .help = "down"},
    [ACTION_LEFT] = {.keys = {INPUT_LEFT, 'h'}, .help = "left"},
    [ACTION_RIGHT] = {.keys = {INPUT_RIGHT, 'l'}, .help = "right"},
    [ACTION_PAGE_UP] = {.keys = {INPUT_PAGE_UP, CONTROL('b')}, .help = "a page up"},
    [ACTION_PAGE_DOWN] = {.keys = {INPUT_PAGE_DOWN, CONTROL('f')}, .help = "a page down"},
    [ACTION_TOP] = {.keys = {'g', INPUT_HOME}, .help = "to the top"},
    [ACTION_BOTTOM] = {.keys = {'G', INPUT_END}, .help = "to the bottom"},
    [ACTION_SCROLL_UP] = {.keys = {INPUT_WHEEL_UP}},
    [ACTION_SCROLL_DOWN] = {.keys = {INPUT_WHEEL_DOWN}},
    [ACTION_OPEN] = {.keys = {INPUT_ENTER}, .help = "zoom in, or open a +N block"},
    [ACTION_BACK] = {.keys = {INPUT_ESCAPE, INPUT_BACKSPACE},
                     .help = "back one step; then end the search",
                     .run = command_back},
    [ACTION_RESET] = {.keys = {'0'}, .help = "zoom out fully"},
    [ACTION_HOTTEST] = {.keys = {'H'},
                        .help = "the hottest code under the cursor; again for the next"},
    [ACTION_MARK] = {.keys = {' '}, .help = "start or end a selection in the timeline"},
    [ACTION_INSPECT] = {.keys = {'.'},
                        .help = "show the whole name and its stack",
                        .run = command_inspect},

    [ACTION_NEXT_VIEW] = {.heading = "Views",
                          .keys = {INPUT_TAB},
                          .help = "the next view; the selected function comes along",
                          .run = command_next_view,
                          .always = true},
    [ACTION_PREVIOUS_VIEW] = {.keys = {INPUT_BACK_TAB},
                              .help = "the previous view",
                              .run = command_previous_view,
                              .always = true},
    [ACTION_VIEW_FIRST +
        VIEW_FLAME] = {.keys = {'1'}, .help = "Flame: the whole picture", .always = true},
    [ACTION_VIEW_FIRST +
        VIEW_FUNCTIONS] = {.keys = {'2'},
                           .help = "Functions: what is hot; Left and Right choose the order",
                           .always = true},
    [ACTION_VIEW_FIRST + VIEW_CALLERS] = {.keys = {'3'},
                                          .help = "Callers: who calls it, and what it calls",
                                          .always = true},
    [ACTION_VIEW_FIRST + VIEW_TREE] = {.keys = {'4'},
                                       .help = "Tree: an outline; Right opens and Left closes",
                                       .always = true},
    [ACTION_VIEW_FIRST +
        VIEW_TIMELINE] = {.keys = {'5'},
                          .help = "Timeline: when; H finds a burst, Enter narrows to it",
                          .always = true},
    [ACTION_VIEW_FIRST + VIEW_EVIDENCE] = {.keys = {'6'},
                                           .help = "Evidence: whether the recording can be trusted",
                                           .always = true},

    [ACTION_SEARCH] = {.heading = "Search",
                       .keys = {'/'},
                       .help = "search for a regex; a capital makes case matter",
                       .run = command_search},
    [ACTION_NEXT_MATCH] = {.keys = {'n'}, .help = "the next match", .run = command_next_match},
    [ACTION_PREVIOUS_MATCH] = {.keys = {'N'},
                               .help = "the previous match",
                               .run = command_previous_match},
    [ACTION_SEARCH_SELECTED] = {.keys = {'*'},
                                .help = "search for the selected function",
                                .run = command_search_selected},

    [ACTION_SELF] = {.heading = "Show",
                     .keys = {'s'},
                     .help = "self or inclusive weight",
                     .run = command_self},
    [ACTION_INVERT] = {.keys = {'i'}, .help = "flame or icicle", .run = command_invert},
    [ACTION_REVERSE] = {.keys = {'r'},
                        .help = "bottom-up: hot functions first, then their callers",
                        .run = command_reverse},
    [ACTION_CHAINS] = {.keys = {'C'}, .help = "fold or unfold chains and recursion"},
    [ACTION_COLORS] = {.keys = {'c'},
                       .help = "colour by heat, kind, module or a classic palette",
                       .run = command_colors},
    [ACTION_ORDER] = {.keys = {'o'}, .help = "order by weight or by name", .run = command_order},

    [ACTION_FOCUS] = {.heading = "Filter",
                      .keys = {'F'},
                      .help = "focus: keep the stacks that hold this function",
                      .run = command_focus},
    [ACTION_EXCLUDE] = {.keys = {'x'},
                        .help = "exclude the stacks that hold it",
                        .run = command_exclude},
    [ACTION_MERGE] = {.keys = {'m'}, .help = "merge it into its callers", .run = command_merge},
    [ACTION_SHOW_FROM] = {.keys = {'S'},
                          .help = "start the stacks at it",
                          .run = command_show_from},
    [ACTION_FILTER] = {.keys = {'&'},
                       .help = "filter by a pattern, a time range or CPUs",
                       .run = command_filter,
                       .always = true},
    [ACTION_COLLAPSE_RECURSION] = {.keys = {'R'},
                                   .help = "collapse recursion",
                                   .run = command_collapse_recursion},
    [ACTION_BY_MODULE] = {.keys = {'M'},
                          .help = "group by module or by function",
                          .run = command_by_module},
    [ACTION_THREADS] = {.keys = {'t'},
                        .help = "choose processes and threads",
                        .run = command_threads,
                        .always = true},
    [ACTION_EVENTS] = {.keys = {'e'},
                       .help = "choose the event",
                       .run = command_events,
                       .always = true},
    [ACTION_IDLE] = {.keys = {'I'},
                     .help = "show or hide the idle task",
                     .run = command_idle,
                     .always = true},

    [ACTION_UNDO] = {.keys = {'u'},
                     .help = "undo the last filter",
                     .run = command_undo,
                     .always = true},

    [ACTION_COMPARE] = {.heading = "Compare",
                        .keys = {'d'},
                        .help = "compare with a file; in the timeline, a range with the rest",
                        .run = command_compare},
    [ACTION_NEXT_CHANGE] = {.keys = {']'},
                            .help = "the next change, from the largest on",
                            .run = command_next_change},
    [ACTION_PREVIOUS_CHANGE] = {.keys = {'['},
                                .help = "the previous change",
                                .run = command_previous_change},
    [ACTION_PANES] = {.keys = {'|'},
                      .help = "side by side, stacked or overlaid",
                      .run = command_panes},
    [ACTION_NORMALIZE] = {.keys = {'='},
                          .help = "normalise by total, duration or operations",
                          .run = command_normalize},
    [ACTION_SWAP] = {.keys = {'X'}, .help = "swap before and after", .run = command_swap},

    [ACTION_WRITE] = {.heading = "Take along",
                      .keys = {'w'},
                      .help = "write the view as .svg, .folded or .txt",
                      .run = command_write},

    [ACTION_COPY_STACK] = {.keys = {'y'}, .help = "copy the stack", .run = command_copy_stack},
    [ACTION_COPY_COMMAND] = {.keys = {'Y'},
                             .help = "copy the command that opens this view",
                             .run = command_copy_command,
                             .always = true},

    [ACTION_HELP] = {.heading = "Other",
                     .keys = {'?', INPUT_F1},
                     .help = "this help",
                     .run = command_help,
                     .always = true},
    [ACTION_FREEZE] = {.keys = {'z'},
                       .help = "freeze or thaw a graph that is still growing",
                       .run = command_freeze,
                       .always = true},
    [ACTION_REDRAW] = {.keys = {CONTROL('l')}, .help = "draw the screen again"},
    [ACTION_SUSPEND] = {.keys = {CONTROL('z')}, .help = "suspend"},
    [ACTION_INTERRUPT] = {.keys = {CONTROL('c')},
                          .help = "stop recording or loading, and go on browsing; then quit",
                          .run = command_interrupt,
                          .always = true},
    [ACTION_QUIT] = {.keys = {'q'}, .help = "quit", .run = command_quit, .always = true},
};

const struct action_entry *action_at(enum action action)
{
    return &actions[action];
}

enum action action_of_key(struct key key)
{
    for (enum action action = ACTION_NONE; key.code && action < ACTIONS; action++) {
        for (size_t i = 0; i < MAX_ACTION_KEYS; i++) {
            if (actions[action].keys[i] == key.code)
                return action;
        }
    }
    return ACTION_NONE;
}

void action_append_keys(struct buffer *out, enum action action)
{
    for (size_t i = 0; i < MAX_ACTION_KEYS && actions[action].keys[i]; i++) {
        buffer_add(out, i ? " " : "");
        key_append_name(out, actions[action].keys[i]);
    }
}
