/* What the weights of a selection amount to. */
#ifndef NCFLAME_QUERY_SCALE_H
#define NCFLAME_QUERY_SCALE_H

#include "query/query.h"

struct scale {
    /* Turns a weight into an amount in the unit, with runs averaged and sides normalised. */
    double of_side[SIDES];
    double of_sample; /* the same for a single sample, as it was recorded */
    enum normalization normalization;
    unsigned decimals;      /* of the weights; an input that is not in use may have raised it */
    uint64_t weight_of_one; /* 10^decimals */
    bool counted;           /* costs hold sample counts */
    bool counts_inferred;   /* they are weights that are evidently counts */
};

#endif
