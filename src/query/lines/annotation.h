/* The instructions of a function on one side, with their costs, lines, jumps and loops. */
#ifndef NCFLAME_QUERY_LINES_ANNOTATION_H
#define NCFLAME_QUERY_LINES_ANNOTATION_H

#include "query/lines/line_costs.h"

#define JUMP_LANES 5

struct annotated {
    struct instruction instruction;
    struct line_cost cost; /* its line is set even if it has no weight */
    bool starts_part;      /* such as a cold part, or another function that it is inlined in */
    size_t target;         /* of a jump, among them; or NOT_FOUND */
    uint8_t lane;          /* in which that jump is drawn, from 1; or 0 */
    struct costs loop;     /* for a jump back: all that lies on the way round */
};

/* All zeros is the empty one. */
struct annotation {
    ARRAY(struct annotated) list;
    unsigned lanes; /* that are in use */
    struct arena texts;
};

/*
 * `costs` are by address. If it fails, it still lists the addresses that have a cost, in order and
 * without text.
 */
bool annotation_build(struct annotation *annotation, const struct analysis *analysis,
                      const struct line_costs *costs, enum side side, const char *objdump,
                      struct error *error);

void annotation_free(struct annotation *annotation);

#endif
