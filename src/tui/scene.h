/* What all views look at: the answer to one query, and the way it is shown. */
#ifndef NCFLAME_TUI_SCENE_H
#define NCFLAME_TUI_SCENE_H

#include "tui/answer.h"
#include "tui/change_tour.h"
#include "tui/live_search.h"
#include "tui/message.h"

/* Must stay where it is. */
struct scene {
    const struct profile *profile;
    struct query query; /* only browser_set_query() and browser_undo() change it */
    struct presentation show;
    struct answer answer;
    struct live_search search;
    struct change_tour changes;
    struct message message;
    struct arena texts;

    /* What a view's `act` or `point` asks the browser to change the query to. */
    struct query_request {
        bool pending;
        struct query query;
    } request;

    uint32_t function; /* the name that was last under the cursor, or NO_ID */
    bool unattended;   /* all that is drawn is printed */
    bool printing;     /* there is no user, so no cursor is drawn */
};

void scene_init(struct scene *scene, const struct profile *profile, const struct query *query,
                const struct presentation *show);
void scene_free(struct scene *scene);

/* For the browser, which releases the views first. On failure the answer has the error. */
void scene_drop_answer(struct scene *scene);
bool scene_run_query(struct scene *scene, struct progress *progress);

/* Runs the search that the presentation names. */
void scene_search(struct scene *scene);

/* A copy that lasts as long as the scene, for the strings of a query or presentation. */
const char *scene_keep(struct scene *scene, struct span text);

/* The same for a path that was typed, in which a leading "~/" stands for the home folder. */
const char *scene_keep_path(struct scene *scene, const char *path);

#endif
