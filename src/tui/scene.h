/* What all views look at: one analysis, the way it is shown, and the search in it. */
#ifndef NCFLAME_TUI_SCENE_H
#define NCFLAME_TUI_SCENE_H

#include "query/compare/changes.h"
#include "query/evidence.h"
#include "query/search.h"
#include "render/presentation.h"

/* Must stay where it is, as graphs and palettes point into it. */
struct scene {
    struct profile *profile;
    struct query query;
    struct presentation show;
    bool unattended; /* all that is drawn is printed */
    bool printing;   /* there is no user, so no cursor is drawn */

    struct progress *progress; /* of long work; or NULL */

    bool ready; /* the analysis, and all that follows from it, is there */
    struct analysis analysis;
    struct evidence evidence;
    struct palette palette;
    struct search search;
    struct error search_error; /* empty unless the pattern failed */

    uint64_t search_revision;

    struct search changed[2]; /* in a comparison: the functions that shrank, and that grew */
    struct changes changes;
    size_t change_number; /* of the one that was last gone to, from 1; or 0 */

    struct query wanted; /* by a view; the browser takes it up after the key */
    bool wants_query;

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

static inline enum measure scene_measure(const struct scene *scene)
{
    return scene->show.self ? MEASURE_SELF : MEASURE_TOTAL;
}

/* A copy of the query for a view to change. */
struct query *scene_change_query(struct scene *scene);

/* Goes to the next or previous change, and tells of it. NULL if there is none. */
const struct change *scene_next_change(struct scene *scene, bool forward);

/* The same, as a node of a whole graph; or NO_ID. */
uint32_t scene_step_change(struct scene *scene, struct graph *graph, bool forward);

/* Whether the zoom that the presentation names exists. */
bool scene_check_zoom(const struct scene *scene, struct error *error);

/* Whether the function that it selects does. */
bool scene_check_selection(const struct scene *scene, struct error *error);

/* A copy that lasts as long as the scene, for the strings of a query or presentation. */
const char *scene_keep(struct scene *scene, struct span text);

/* The same for a path that was typed, in which a leading "~/" stands for the home folder. */
const char *scene_keep_path(struct scene *scene, const char *path);

void scene_say(struct scene *scene, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
