/* A comparison's changes, and the user's steps from one to the next. */
#ifndef NCFLAME_TUI_CHANGE_TOUR_H
#define NCFLAME_TUI_CHANGE_TOUR_H

#include "query/compare/changes.h"
#include "query/search.h"
#include "tui/message.h"

/* All zeros has no changes. */
struct change_tour {
    struct changes list;
    struct search functions[2]; /* those that shrank, and those that grew */
    size_t number;              /* of the change that was last gone to, from 1; or 0 */
    bool left_flame;            /* for the Callers view, to show one change whole */
};

/* Fails only if it is cancelled. */
bool change_tour_find(struct change_tour *tour, const struct analysis *analysis,
                      struct progress *progress, struct error *error);

/* Frees the changes. The tour may be used again. */
void change_tour_clear(struct change_tour *tour);

/* Goes to the next or previous change, and tells of it. NULL if there is none. */
const struct change *change_tour_step(struct change_tour *tour, const struct analysis *analysis,
                                      bool forward, struct message *message);

#endif
