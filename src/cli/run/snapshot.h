/* Writes the recent past of a recording into the flight recorder's folder. */
#ifndef NCFLAME_CLI_RUN_SNAPSHOT_H
#define NCFLAME_CLI_RUN_SNAPSHOT_H

#include <sys/types.h>

#include "cli/request.h"

/* What a snapshot holds on either side of its trigger, in nanoseconds. */
#define TRIGGER_MARGIN INT64_C(1000000000)

struct snapshot {
    const struct request *request;
    struct loader *loader;
    struct trigger trigger;
    int64_t window;         /* in nanoseconds */
    int64_t now;            /* where it ends; NO_TIME once the recording has */
    bool inlines_on_demand; /* see struct content */
};

/*
 * Starts a child that writes it from its own copy of the profile, and reports how that went.
 * Returns -1, with errno set, if there is no child.
 */
pid_t snapshot_start(const struct snapshot *snapshot);

/* Writes one in this process, which ends the loader's reading. */
bool snapshot_write(const struct snapshot *snapshot, struct error *error);

#endif
