/* The functions of a benchmark, and their lines, each with its interval. */
#ifndef NCFLAME_QUERY_COMPARE_FINDINGS_H
#define NCFLAME_QUERY_COMPARE_FINDINGS_H

#include "query/ranking.h"

enum {
    MOST_LINES_FOUND = 3
};

struct line_finding {
    struct source_line line;
    struct estimate estimate;
};

struct finding {
    const struct function *function;
    enum measure measure;
    struct estimate estimate;
    bool follows;                                /* as in a ranking */
    struct line_finding lines[MOST_LINES_FOUND]; /* those that moved the most, if it did */
    size_t line_count;
};

struct findings {
    struct finding *items;
    size_t count;
    size_t capacity;
};

/* The ranked functions: those that explain a change, others that changed, and the rest by size. */
struct findings findings_of(const struct analysis *analysis, const struct ranking *ranking);

#endif
