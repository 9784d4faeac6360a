/*
 * A process that ends a recording: when its time is up, when asked to, or when ncflame has died. It
 * is in a session of its own, so it goes on while ncflame is suspended.
 *
 * The sampler and every process of the command are asked to end, and after three seconds are
 * killed.
 */
#ifndef NCFLAME_RECORD_WATCHDOG_H
#define NCFLAME_RECORD_WATCHDOG_H

#include <stdbool.h>
#include <sys/types.h>

/* The longest that stopping takes. */
#define WATCHDOG_PATIENCE_MS 5000

/* All zeros is no watchdog. */
struct watchdog {
    pid_t pid;
    int line;
};

/*
 * `sampler` leads a session. The `seconds`, unless they are 0, count from when `output` is readable
 * or from watchdog_start_clock(), as perf takes a while to start on a slow board.
 */
bool watchdog_start(struct watchdog *watchdog, pid_t sampler, int output, double seconds);

void watchdog_start_clock(const struct watchdog *watchdog);
void watchdog_stop_recording(const struct watchdog *watchdog);

/* Whether it has begun to stop the recording. */
bool watchdog_has_acted(const struct watchdog *watchdog);

/* Stops the recording too, and waits until that is done. */
void watchdog_free(struct watchdog *watchdog);

#endif
