#include "record/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

enum {
    GRACE_MS = 3000,
    TICK_MS = 20,
    LONGEST_STAT = 1024,
};

struct process_state {
    uint64_t pid;
    char state; /* 'Z' if it has ended, 'T' if it is suspended */
    uint64_t parent;
    uint64_t session;
};

/* The watchdog's own process */

/* "PID (NAME) STATE PARENT GROUP SESSION ..." */
static struct process_state read_state(const char *path)
{
    struct process_state process = {.state = 'Z'};
    struct buffer text = {0};
    file_read(path, &text, LONGEST_STAT);
    struct span rest = buffer_span(&text);
    if (span_to_u64(span_take_word(&rest), &process.pid)) {
        rest = span_from(rest, span_find_last_byte(rest, ')') + 1);
        process.state = span_take_word(&rest).data[0];
        span_to_u64(span_take_word(&rest), &process.parent);
        span_take_word(&rest);
        span_to_u64(span_take_word(&rest), &process.session);
    }
    buffer_free(&text);
    return process;
}

static char state_of(pid_t pid)
{
    struct buffer path = {0};
    buffer_printf(&path, "/proc/%d/stat", (int)pid);
    char state = read_state(buffer_string(&path)).state;
    buffer_free(&path);
    return state;
}

/* Signals the command's processes, but not the first if `spare_first`. Returns whether any runs. */
static bool signal_command(pid_t perf, int number, bool spare_first)
{
    glob_t all = {0};
    bool any = false;
    glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &all);
    for (size_t i = 0; i < all.gl_pathc; i++) {
        struct process_state process = read_state(all.gl_pathv[i]);
        if (process.session != (uint64_t)perf || process.pid == (uint64_t)perf ||
            process.state == 'Z')
            continue;
        any = true;
        if (!spare_first || process.parent != (uint64_t)perf)
            kill((pid_t)process.pid, number);
    }
    globfree(&all);
    return any;
}

static void stop(pid_t perf, pid_t owner)
{
    /* perf passes SIGTERM to its own child, unless it is stuck on its output. Two may be fatal. */
    bool is_heard = getppid() == owner && state_of(owner) != 'T';
    signal_command(perf, SIGTERM, is_heard);
    if (state_of(perf) != 'Z')
        kill(perf, SIGINT);
    for (int64_t end = clock_ms() + GRACE_MS; clock_ms() < end && signal_command(perf, 0, false);)
        poll(NULL, 0, TICK_MS);
    signal_command(perf, SIGKILL, false);

    /* perf may still hold samples, which a suspended ncflame will yet read. */
    for (int left = WATCHDOG_PATIENCE_MS - GRACE_MS; state_of(perf) != 'Z';
         poll(NULL, 0, TICK_MS)) {
        left -= state_of(owner) == 'T' ? 0 : TICK_MS;
        if (left <= 0 || getppid() != owner) {
            kill(perf, SIGKILL);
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

/* Whoever reads ncflame's output must not have to wait for this process. */
static void close_all_but(int first, int second)
{
    glob_t all = {0};
    glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &all);
    for (size_t i = 0; i < all.gl_pathc; i++) {
        uint64_t fd = 0;
        if (span_to_u64(span_basename(span_of(all.gl_pathv[i])), &fd) && (int)fd != first &&
            (int)fd != second)
            close((int)fd);
    }
    globfree(&all);
}

static _Noreturn void run(pid_t perf, pid_t owner, int line, int output, double seconds)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL); /* the browser's handlers are not for it */
    setsid();
    prctl(PR_SET_NAME, "perf-watchdog");
    close_all_but(line, output);
    wait_for_end(line, output, seconds);
    send(line, "", 1, MSG_NOSIGNAL);
    stop(perf, owner);
    _exit(0);
}

/* ncflame's side */

bool watchdog_start(struct watchdog *watchdog, pid_t perf, int output, double seconds)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t owner = getpid();
    pid_t pid = fork();
    if (pid == 0)
        run(perf, owner, ends[1], output, seconds);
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
