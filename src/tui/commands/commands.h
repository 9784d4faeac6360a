/* What the keys that work in every view do. They change state and never paint. */
#ifndef NCFLAME_TUI_COMMANDS_COMMANDS_H
#define NCFLAME_TUI_COMMANDS_COMMANDS_H

#include "tui/browser.h"

/* show.c */
void command_instructions(struct browser *browser);
void command_self(struct browser *browser);
void command_invert(struct browser *browser);
void command_next_view(struct browser *browser);
void command_previous_view(struct browser *browser);
void command_colors(struct browser *browser);
void command_order(struct browser *browser);

/* live.c */
void command_freeze(struct browser *browser);
void command_interrupt(struct browser *browser);
void command_quit(struct browser *browser);

/* search.c */
void command_search(struct browser *browser);
void command_search_selected(struct browser *browser);
void command_next_match(struct browser *browser);
void command_previous_match(struct browser *browser);
void command_back(struct browser *browser);

/* choose.c */
void command_events(struct browser *browser);
void command_idle(struct browser *browser);

/* threads.c */
void command_threads(struct browser *browser);

/* waits.c */
void command_waits(struct browser *browser);

/* Goes to the wait that caused a snapshot, if the input is one. */
void command_show_trigger(struct browser *browser);

/* filter.c */
void command_focus(struct browser *browser);
void command_exclude(struct browser *browser);
void command_merge(struct browser *browser);
void command_show_from(struct browser *browser);
void command_collapse_recursion(struct browser *browser);
void command_by_module(struct browser *browser);
void command_own_code(struct browser *browser);
void command_merge_lines(struct browser *browser);
void command_reverse(struct browser *browser);
void command_filter(struct browser *browser);
void command_undo(struct browser *browser);

/* compare.c */
void command_compare(struct browser *browser);
void command_panes(struct browser *browser);
void command_next_change(struct browser *browser);
void command_previous_change(struct browser *browser);
void command_normalize(struct browser *browser);
void command_swap(struct browser *browser);

/* copy.c */
void command_copy_stack(struct browser *browser);
void command_copy_command(struct browser *browser);

/* edit.c */
void command_edit(struct browser *browser);

/* write.c */
void command_write(struct browser *browser);

/* explain.c */
void command_help(struct browser *browser);
void command_inspect(struct browser *browser);

#endif
