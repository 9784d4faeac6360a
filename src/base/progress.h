/* Progress reports and cancellation for slow work. */
#ifndef NCFLAME_BASE_PROGRESS_H
#define NCFLAME_BASE_PROGRESS_H

#include "base/error.h"

#define UNKNOWN_SHARE (-1.0)
#define CANCELLED "Cancelled"

/* Embedded at the start of the observer's own state. A NULL pointer means no observer. */
struct progress {
    /* Cheap enough to call often. False asks the work to stop. */
    bool (*report)(struct progress *progress, double share, bool can_fail);
};

/* Fails if the work should stop. */
static inline bool progress_report(struct progress *progress, double share, struct error *error)
{
    return !progress || progress->report(progress, share, true) || FAIL(error, CANCELLED);
}

/* For work that cannot fail. False means that the program is ending, so no result will be used. */
static inline bool progress_pulse(struct progress *progress)
{
    return !progress || progress->report(progress, UNKNOWN_SHARE, false);
}

#endif
