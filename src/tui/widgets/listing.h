/* The lines of one function on one side, with their source where that is at hand. */
#ifndef NCFLAME_TUI_WIDGETS_LISTING_H
#define NCFLAME_TUI_WIDGETS_LISTING_H

#include "query/lines/annotation.h"
#include "render/canvas.h"
#include "tui/scene.h"
#include "tui/widgets/list.h"

enum row_kind {
    ROW_LINE,
    ROW_ADDRESS,
    ROW_FILE, /* starts a file other than the first */
    ROW_GAP,
    ROW_INSTRUCTION,
};

struct listing_row {
    enum row_kind kind;
    uint32_t file; /* among the listing's */
    uint32_t number;
    const struct line_cost *cost;      /* or NULL */
    const struct annotated *annotated; /* of an instruction */
    uint32_t arrows[JUMP_LANES + 1]; /* what is drawn of jumps, from the innermost lane on; or 0 */
};

struct listed_file {
    uint32_t name; /* in the table of lines; or NO_ID */
    bool own;
    double size;
    struct source_file source;
};

/* All zeros is the empty listing. It borrows the costs. */
struct listing {
    enum side side;
    ARRAY(struct listed_file) files; /* the user's own first, and then the heaviest */
    ARRAY(struct listing_row) rows;
    struct annotation annotation; /* if it lists instructions */
    struct list list;
    struct buffer note; /* what is missing or in doubt, and what to do */
    bool is_note_calm;
};

/* With `whole`, a function that lies in one file is listed with all of it. */
void listing_build(struct listing *listing, const struct answer *answer,
                   const struct presentation *show, const struct line_costs *costs, enum side side,
                   bool whole);
/* The same for `costs` by address. */
void listing_build_instructions(struct listing *listing, const struct answer *answer,
                                const struct presentation *show, const struct line_costs *costs,
                                enum side side);

/* The index of a file, which is added and opened if it is new. */
uint32_t listing_file(struct listing *listing, const struct answer *answer,
                      const struct presentation *show, uint32_t name);

void listing_free(struct listing *listing);

/* The input whose folder and symfs tell where the files of a side are. */
const struct input *listing_input(const struct selection *selection, enum side side);

/* What a row weighs on the listing's side. */
double listing_amount(const struct listing *listing, const struct analysis *analysis, size_t row,
                      enum measure measure);

/* Goes to the hottest row that is less hot than the cursor's, or with `first` to the hottest
 * of the user's own. */
void listing_go_to_hottest(struct listing *listing, const struct answer *answer,
                           const struct presentation *show, bool first);

/* The rows that its title and note take in a region. */
int listing_head_rows(const struct listing *listing, struct region region);

/* `shift` columns of the text are scrolled off to the left. */
void listing_draw(const struct listing *listing, const struct scene *scene, uint32_t name,
                  bool focused, int shift, struct canvas *canvas, struct region region);

#endif
