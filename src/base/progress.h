/* How long work tells someone who waits for it how far it is, and learns whether to go on. */
#ifndef NCFLAME_BASE_PROGRESS_H
#define NCFLAME_BASE_PROGRESS_H

#include "base/error.h"

#define UNKNOWN_SHARE (-1.0)

/* The watcher's own state follows this, in a larger structure. */
struct progress {
    /* Must return at once, mostly. False asks the work to stop. */
    bool (*report)(struct progress *progress, double share);
};

/* Fails if the work should stop. `progress` is NULL where nobody watches. */
static inline bool progress_report(struct progress *progress, double share, struct error *error)
{
    return !progress || progress->report(progress, share) || FAIL(error, "Cancelled");
}

#endif
