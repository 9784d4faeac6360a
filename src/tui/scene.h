/* What all views look at: one analysis, the way it is shown, and the search in it. */
#ifndef NCFLAME_TUI_SCENE_H
#define NCFLAME_TUI_SCENE_H

#include "query/compare/changes.h"
#include "query/evidence/evidence.h"
#include "query/search.h"
#include "render/presentation.h"

/* What is being worked on, in case it takes long. */
enum task {
    TASK_SHOW,
    TASK_REFRESH, /* of a graph that is still growing */
    TASK_CHANGE,
    TASK_GO_BACK,
    TASK_WRITE,
    TASKS,
};

/* Must stay where it is, as graphs and palettes point into it. */
struct scene {
    const struct profile *profile;
    struct query query; /* only scene_set_query() and scene_undo() change it */
    ARRAY(struct query) undo;
    struct presentation show;

    struct progress *progress; /* of long work; or NULL */
    enum task task;

    void *states[VIEWS]; /* of the views */
    uint32_t function;   /* the name that was last under the cursor, or NO_ID */
    bool seek_function;  /* the view has yet to go to it */

    bool unattended; /* all that is drawn is printed */
    bool printing;   /* there is no user, so no cursor is drawn */
    bool left_flame; /* for the Callers view, to show one change whole */
    bool search_stale;
    bool suggests_own_code; /* the hottest function is a library's, and there is other code */
    /* While there is no analysis: the names that `function` and the views hold. */
    struct frames kept_names;
    /* These outlast an analysis, as no filter changes them. */
    struct stack_quality quality;
    struct line_table lines;

    bool ready;         /* the analysis, and all that follows from it, is there */
    struct error error; /* why it is not */
    struct analysis analysis;
    struct evidence evidence;
    struct palette palette;

    struct search search;
    struct error search_error; /* empty unless the pattern failed */

    uint64_t search_revision;

    struct search changed[2]; /* in a comparison: the functions that shrank, and that grew */
    struct changes changes;
    size_t change_number; /* of the one that was last gone to, from 1; or 0 */

    struct buffer message; /* for the hint line, until the next key */
    enum role message_role;
    struct arena texts;
};

void scene_init(struct scene *scene, const struct profile *profile, const struct query *query,
                const struct presentation *show);
void scene_free(struct scene *scene);

/* Runs the query again. The views are released, and keep their places by name. */
bool scene_analyse(struct scene *scene, enum task task);

/* The same without a new analysis, so that the profile may be renumbered. */
void scene_drop_analysis(struct scene *scene);

/* Changes the query, or says why that fails and keeps the old one. The views are released. */
bool scene_set_query(struct scene *scene, const struct query *query);

/* Goes back to the query before. False if there is none. */
bool scene_undo(struct scene *scene);

/* The text of a name that the scene or a view holds. */
static inline struct span scene_name(const struct scene *scene, uint32_t name)
{
    return frames_text(scene->ready ? analysis_frames(&scene->analysis) : &scene->kept_names, name);
}

/* Runs the search that the presentation names. */
void scene_search(struct scene *scene);

/* What the view in use shows. */
static inline enum measure scene_measure(const struct scene *scene)
{
    bool self = scene->show.view == VIEW_FUNCTIONS ? !scene->show.by_total : scene->show.self;
    return self ? MEASURE_SELF : MEASURE_TOTAL;
}

/* The table's return to self weight, which is its default, leaves the other views as they are. */
static inline void scene_set_measure(struct scene *scene, enum measure measure)
{
    bool in_table = scene->show.view == VIEW_FUNCTIONS;
    if (in_table || measure == MEASURE_SELF)
        scene->show.by_total = measure == MEASURE_TOTAL;
    if (!in_table || measure == MEASURE_TOTAL)
        scene->show.self = measure == MEASURE_SELF;
}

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
