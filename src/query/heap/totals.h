/* What a heap profile comes to by each of its events, whichever of them is shown. */
#ifndef NCFLAME_QUERY_HEAP_TOTALS_H
#define NCFLAME_QUERY_HEAP_TOTALS_H

#include "model/profile.h"

struct analysis;

struct heap_total {
    double amount;
    uint32_t name; /* of the function that allocated most of it; for the peak and what is in use */
    double share;  /* that function's */
};

/* Of the main side, after the filters. */
struct heap_totals {
    struct heap_total of[BLOCK_EVENTS];
    bool is_over; /* what is in use belongs to processes that have ended */
};

struct heap_totals heap_totals_find(const struct analysis *analysis);

#endif
