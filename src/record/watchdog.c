#include "record/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/child.h"
#include "base/system/clock.h"
#include "record/proc.h"

enum {
    GRACE_MS = 3000,
    TICK_MS = 20,
};

/* The watchdog's own process */

static char state_of(pid_t pid)
{
    return proc_stat(pid, 0).state;
}

static void stop(pid_t sampler, pid_t owner)
{
    /* A sampler passes SIGTERM to its own child, unless it is stuck on its output. Two may be
     * fatal. */
    bool is_heard = getppid() == owner && state_of(owner) != 'T';
    proc_signal_session(sampler, SIGTERM, is_heard);
    if (state_of(sampler) != 'Z')
        kill(sampler, SIGINT);
    for (int64_t end = clock_ms() + GRACE_MS;
         clock_ms() < end && proc_signal_session(sampler, 0, false);)
        poll(NULL, 0, TICK_MS);
    proc_signal_session(sampler, SIGKILL, false);

    /* It may still hold samples, which a suspended ncflame will yet read. */
    for (int left = WATCHDOG_PATIENCE_MS - GRACE_MS; state_of(sampler) != 'Z';
         poll(NULL, 0, TICK_MS)) {
        left -= state_of(owner) == 'T' ? 0 : TICK_MS;
        if (left <= 0 || getppid() != owner) {
            kill(sampler, SIGKILL);
            return;
        }
    }
}

/* A byte on the line starts the clock, and the line's end stops the recording. */
static void wait_for_end(int line, int output, double seconds)
{
    struct pollfd waits[] = {{.fd = line, .events = POLLIN}, {.fd = output, .events = POLLIN}};
    poll(waits, COUNT_OF(waits), -1);
    close(output);
    int64_t end = seconds > 0 ? clock_ms() + llround(fmin(seconds, INT32_MAX) * 1000) : INT64_MAX;
    for (int64_t left; (left = end - clock_ms()) > 0;) {
        if (poll(waits, 1, (int)MIN(left, INT32_MAX)) > 0 && read(line, &(char){0}, 1) <= 0)
            return;
    }
}

static _Noreturn void run(pid_t sampler, pid_t owner, int line, int output, double seconds)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL); /* the browser's handlers are not for it */
    setsid();
    prctl(PR_SET_NAME, "ncflame-watch");
    close_all_but((int[]){line, output}, 2);
    wait_for_end(line, output, seconds);
    send(line, "", 1, MSG_NOSIGNAL);
    stop(sampler, owner);
    _exit(0);
}

/* ncflame's side */

bool watchdog_start(struct watchdog *watchdog, pid_t sampler, int output, double seconds)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t owner = getpid();
    pid_t pid = fork();
    if (pid == 0)
        run(sampler, owner, ends[1], output, seconds);
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    else
        *watchdog = (struct watchdog){pid, ends[0]};
    return pid > 0;
}

void watchdog_start_clock(const struct watchdog *watchdog)
{
    send(watchdog->line, "", 1, MSG_NOSIGNAL);
}

void watchdog_stop_recording(const struct watchdog *watchdog)
{
    if (watchdog->pid)
        shutdown(watchdog->line, SHUT_WR);
}

bool watchdog_has_acted(const struct watchdog *watchdog)
{
    return recv(watchdog->line, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT) > 0;
}

void watchdog_free(struct watchdog *watchdog)
{
    if (!watchdog->pid)
        return;
    watchdog_stop_recording(watchdog);
    while (waitpid(watchdog->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(watchdog->line);
    *watchdog = (struct watchdog){0};
}
