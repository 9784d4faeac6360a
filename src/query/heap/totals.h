/* What a heap profile comes to by each of its events, whichever of them is shown. */
#ifndef NCFLAME_QUERY_HEAP_TOTALS_H
#define NCFLAME_QUERY_HEAP_TOTALS_H

#include "model/profile.h"

struct heap_total {
    double amount;
    uint32_t name; /* of the function that allocated most of it; for the peak and what lasts */
    double share;  /* that function's */
};

/* Of the main side, after the filters. */
struct heap_totals {
    struct heap_total of[BLOCK_EVENTS];

    /* What is in use, without the blocks that are freed later or are too young to tell. */
    struct heap_total lasting;
    int64_t least_age; /* of those that are still live; 0 if all their processes have ended */
};

#endif
