/* Receives the rings that the heap's library makes in each process. */
#ifndef NCFLAME_RECORD_HEAP_ARRIVALS_H
#define NCFLAME_RECORD_HEAP_ARRIVALS_H

#include <sys/types.h>

#include "record/heap/preload.h"

struct arrival {
    pid_t pid;
    struct heap_ring *ring; /* mapped; NULL if what came was no ring of this recording */
};

/* Returns the socket, or -1 with errno set. */
int arrivals_listen(const struct preload *preload);

/* False when nothing more has come. */
bool arrivals_next(int fd, const struct preload *preload, struct arrival *arrival);

#endif
