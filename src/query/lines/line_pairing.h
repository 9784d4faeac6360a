/*
 * Which of a function's lines in one build is which in another. The old source is seldom at hand,
 * so this takes the pairing, in order, that leaves the least change to explain.
 */
#ifndef NCFLAME_QUERY_LINES_LINE_PAIRING_H
#define NCFLAME_QUERY_LINES_LINE_PAIRING_H

#include "base/span.h"

struct weighed_line {
    struct span file; /* without its folder, which may differ */
    uint32_t number;
    double weight;
    uint32_t id;      /* the caller's */
    uint32_t partner; /* set to the id of one of the other side's, or to NO_ID */
};

struct weighed_lines {
    struct weighed_line *items;
    size_t count;
    size_t capacity;
};

/* Sorts both, and sets the partners of `before`. */
void line_pairing_find(struct weighed_lines *before, struct weighed_lines *after);

#endif
