/* Functions in the order of a table, and what can be said of each. */
#ifndef NCFLAME_QUERY_RANKING_H
#define NCFLAME_QUERY_RANKING_H

#include "query/search.h"

struct rank {
    const struct function *function;
    double key;
    double second_key;
    bool notable; /* in a comparison: it changed */
    bool follows; /* but it is library code, and another row has that change */
};

/* All zeros is the empty ranking. */
struct ranking {
    struct rank *items;
    size_t count;
    size_t capacity;
};

/*
 * The largest first; in a comparison the largest change, then the library code that came or went
 * with a caller, and then the noise. Only the matches of an active search are taken.
 */
void ranking_build(struct ranking *ranking, const struct analysis *analysis,
                   const struct search *search, enum measure measure, bool by_name);

/* What a function's row shows. One that came, went or waited counts with its callees. */
enum measure ranking_measure(const struct analysis *analysis, const struct function *function,
                             enum measure measure, enum verdict verdict);

/* Half the width of a 95% interval around the share of `costs`; negative without counts. */
double ranking_margin(const struct analysis *analysis, struct costs costs);

/* Appends Amdahl's bound on what removing `costs` gains: "at most 1.31× faster". */
void ranking_append_bound(struct buffer *out, const struct analysis *analysis, struct costs costs);

#endif
