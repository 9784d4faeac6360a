/* What all views look at: one analysis, the way it is shown, and the search in it. */
#ifndef NCFLAME_TUI_SCENE_H
#define NCFLAME_TUI_SCENE_H

#include "layout/presentation.h"
#include "query/search.h"

/* Must stay where it is, as graphs and palettes point into it. */
struct scene {
    struct profile *profile;
    struct query query;
    struct presentation show;
    bool printing; /* there is no user, so no cursor is drawn */

    bool ready; /* the next three hold something */
    struct analysis analysis;
    struct palette palette;
    struct search search;
    struct error search_error; /* empty unless the pattern failed */

    struct buffer message; /* for the hint line, until the next key */
    enum role message_role;
    struct arena texts;
};

void scene_init(struct scene *scene, struct profile *profile, const struct query *query,
                const struct presentation *show);
void scene_free(struct scene *scene);

/* Runs the query again. Nothing may still point into the old analysis. */
bool scene_analyse(struct scene *scene, struct error *error);

/* Runs the search that the presentation names. */
void scene_search(struct scene *scene);

/* Whether the zoom that the presentation names exists. */
bool scene_check_zoom(const struct scene *scene, struct error *error);

/* A copy that lasts as long as the scene, for the strings of a query or presentation. */
const char *scene_keep(struct scene *scene, struct span text);

/* The same for a path that was typed, in which a leading "~/" stands for the home folder. */
const char *scene_keep_path(struct scene *scene, const char *path);

void scene_say(struct scene *scene, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
