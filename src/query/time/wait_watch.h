/* Finds the waits that pass a limit, while they are being recorded. */
#ifndef NCFLAME_QUERY_TIME_WAIT_WATCH_H
#define NCFLAME_QUERY_TIME_WAIT_WATCH_H

#include "base/id_map.h"
#include "formats/waits.h"
#include "query/query.h"

struct pending_trigger {
    struct trigger trigger;
    int64_t end; /* of its wait, once that is known; otherwise its time */
};

struct trigger_list {
    struct pending_trigger *items;
    size_t count;
    size_t capacity;
};

/* Set the first three, and leave the rest zero. */
struct wait_watch {
    const struct profile *profile;
    const struct query *query; /* its threads, CPUs and steps select the waits */
    int64_t limit;             /* in nanoseconds */

    size_t samples_seen; /* after dropping samples, the owner sets it to their new count */
    struct id_map open;  /* by tid and start, the verdicts on the long waits that go on */
};

/*
 * Adds a trigger for each new wait that has reached the limit, whether it has ended or is open in
 * `waits` at `now`. Takes one back if late records show that its wait was shorter. `waits` may be
 * NULL. Fails if a pattern does.
 */
bool wait_watch_check(struct wait_watch *watch, const struct waits *waits, int64_t now,
                      struct trigger_list *triggers, struct error *error);

void wait_watch_free(struct wait_watch *watch);

#endif
