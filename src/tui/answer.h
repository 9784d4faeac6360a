/* The answer to the browser's query: its analysis, and all that follows from that. */
#ifndef NCFLAME_TUI_ANSWER_H
#define NCFLAME_TUI_ANSWER_H

#include "query/evidence/evidence.h"
#include "render/presentation.h"

/* Must stay where it is, as graphs and palettes point into it. */
struct answer {
    bool ready;
    struct error error; /* why it is not */
    struct analysis analysis;
    struct evidence evidence;
    struct blame blame;
    struct palette palette;
    bool suggests_own_code; /* much of the cost lies in libraries that it calls */

    /* These outlast an analysis, as no filter changes them. */
    struct stack_quality quality;
    struct analysis_caches caches;

    struct frames kept_names; /* while it is not ready: the names that the views hold */
};

void answer_init(struct answer *answer);
void answer_free(struct answer *answer);

/* Fills an answer that is not ready, or sets its error. `progress` may be NULL. */
bool answer_run(struct answer *answer, const struct profile *profile, const struct query *query,
                enum scheme colors, struct progress *progress);

/* Brings the palette up to date. */
void answer_present(struct answer *answer, const struct presentation *show);

/* Frees what depends on the query. */
void answer_drop(struct answer *answer);

/* The text of a name that the scene or a view holds. */
static inline struct span answer_name(const struct answer *answer, uint32_t name)
{
    return frames_text(answer->ready ? analysis_frames(&answer->analysis) : &answer->kept_names,
                       name);
}

/* Whether the zoom that `show` names exists. */
bool answer_check_zoom(const struct answer *answer, const struct presentation *show,
                       struct error *error);

/* Whether the function that it selects does. */
bool answer_check_selection(const struct answer *answer, const struct presentation *show,
                            struct error *error);

#endif
