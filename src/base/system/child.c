#include "base/system/child.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/descriptor.h"

enum {
    MAX_MESSAGE_BYTES = 640
};

/* Sets the pattern of a name in one of the places to try. False after the last. */
static bool next_scratch_name(struct buffer *path, size_t *next)
{
    /* /var/tmp comes before /tmp, which on a small board is often held in memory. */
    const char *folders[] = {getenv("TMPDIR"), "/var/tmp", "/tmp", "."};
    while (*next < COUNT_OF(folders) && span_of(folders[*next]).length == 0)
        ++*next;
    if (*next == COUNT_OF(folders))
        return false;
    path->length = 0;
    buffer_printf(path, "%s/ncflame-XXXXXX", folders[(*next)++]);
    buffer_string(path);
    return true;
}

int scratch_file(void)
{
    struct buffer path = {0};
    int fd = -1;
    for (size_t next = 0; fd < 0 && next_scratch_name(&path, &next);)
        fd = mkostemp(path.data, O_CLOEXEC);
    if (fd >= 0)
        unlink(path.data);
    buffer_free(&path);
    return fd;
}

bool scratch_folder(struct buffer *path)
{
    for (size_t next = 0; next_scratch_name(path, &next);) {
        if (mkdtemp(path->data))
            return true;
    }
    return false;
}

static void redirect(int from, int to)
{
    if (from < 0)
        from = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (from >= 0)
        dup2(from, to);
}

/* Undoes what ncflame set up for itself: its signal handling and its memory limit. */
static void reset_process(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    struct rlimit data;
    if (getrlimit(RLIMIT_DATA, &data) == 0) {
        data.rlim_cur = data.rlim_max;
        setrlimit(RLIMIT_DATA, &data);
    }
}

static void set_up_child(const int streams[3], bool detached)
{
    if (detached) {
        setsid(); /* a background child that read our terminal would be stopped by SIGTTIN */
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    }
    for (int i = 0; i < 3; i++)
        redirect(streams[i], i);
}

/* `report` is closed by a successful exec; otherwise it carries errno. */
static _Noreturn void execute(const char *const argv[], int report)
{
    reset_process();
    /* execvp() changes nothing, but its type predates const. */
    union {
        const char *const *constant;
        char *const *plain;
    } arguments = {argv};
    execvp(argv[0], arguments.plain);
    int reason = errno;
    write_all(report, (struct span){(const char *)&reason, sizeof reason});
    _exit(127);
}

/* Closes the pipe. Returns 0 or errno. */
static int await_exec(int report)
{
    int reason = 0;
    while (read(report, &reason, sizeof reason) < 0 && errno == EINTR)
        continue;
    close(report);
    return reason;
}

/* One that is not `detached` has `output` as its standard error too. */
static bool start(struct child *child, const char *const argv[], int input, int output,
                  bool detached)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return false;
    int stderr_fd = detached ? scratch_file() : -1;
    pid_t pid = fork();
    if (pid == 0) {
        set_up_child((int[]){input, output, detached ? stderr_fd : output}, detached);
        execute(argv, report[1]);
    }
    int reason = pid < 0 ? errno : 0;
    *child = (struct child){.pid = MAX(pid, 0), .complaints = MAX(stderr_fd, 0)};
    close(report[1]);
    reason = await_exec(report[0]) + reason;
    if (reason)
        child_stop(child);
    errno = reason;
    return reason == 0;
}

bool child_start(struct child *child, const char *const argv[], int input, int output)
{
    return start(child, argv, input, output, true);
}

bool child_fork(struct child *child, int input)
{
    int output = scratch_file();
    pid_t pid = fork();
    *child = (struct child){.pid = MAX(pid, 0), .complaints = MAX(output, 0)};
    if (pid == 0)
        set_up_child((int[]){input, output, output}, true);
    return pid >= 0;
}

bool child_hold(struct held_child *held, const char *const argv[])
{
    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        return false;
    *held = (struct held_child){fork(), line[0]};
    if (held->pid == 0) {
        close(line[0]);
        if (read(line[1], &(char){0}, 1) == 1)
            execute(argv, line[1]);
        _exit(EXIT_FAILURE);
    }
    close(line[1]);
    return held->pid > 0;
}

bool child_release(const struct held_child *held)
{
    if (!write_all(held->line, SPAN("!")))
        return false;
    errno = await_exec(held->line);
    return errno == 0;
}

static int64_t nanoseconds_in(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000000 + (int64_t)time.tv_usec * 1000;
}

struct child_usage child_wait_for_usage(pid_t pid)
{
    int status = 0;
    struct rusage used = {0};
    while (wait4(pid, &status, 0, &used) > 0 && WIFSTOPPED(status))
        syscall(SYS_ptrace, PTRACE_DETACH, pid, 0L, status >> 16 ? 0L : (long)WSTOPSIG(status));
    return (struct child_usage){
        .status = WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status),
        .cpu_ns = nanoseconds_in(used.ru_utime) + nanoseconds_in(used.ru_stime),
        .peak_memory = (uint64_t)used.ru_maxrss * 1024};
}

void drop_standard_output(void)
{
    redirect(-1, STDOUT_FILENO);
}

void close_all_but(const int *kept, size_t count)
{
    glob_t all = {0};
    glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &all);
    for (size_t i = 0; i < all.gl_pathc; i++) {
        uint64_t fd = 0;
        bool closes = span_to_u64(span_basename(span_of(all.gl_pathv[i])), &fd);
        for (size_t k = 0; k < count; k++)
            closes = closes && (int)fd != kept[k];
        if (closes)
            close((int)fd);
    }
    globfree(&all);
}

bool child_run_on(int terminal, const char *const argv[])
{
    struct child child;
    return start(&child, argv, terminal, terminal, false) && child_ended(&child, true);
}

bool child_ended(struct child *child, bool wait)
{
    while (child->pid) {
        pid_t ended = waitpid(child->pid, &child->status, wait ? 0 : WNOHANG);
        if (ended == 0)
            return false;
        if (ended > 0 || errno != EINTR)
            child->pid = 0;
    }
    return true;
}

bool child_succeeded(const struct child *child)
{
    return WIFEXITED(child->status) && WEXITSTATUS(child->status) == 0;
}

void child_complaints(const struct child *child, struct buffer *out)
{
    char bytes[MAX_MESSAGE_BYTES];
    ssize_t got = child->complaints ? pread(child->complaints, bytes, sizeof bytes, 0) : 0;
    struct span rest = {bytes, (size_t)MAX(got, 0)};
    size_t start = out->length;
    while (rest.length) {
        struct span line = span_take_line(&rest);
        for (struct span word; (word = span_take_word(&line)).length;) {
            if (out->length > start)
                buffer_add_byte(out, ' ');
            buffer_append(out, word);
        }
    }
    if (got == MAX_MESSAGE_BYTES)
        buffer_add(out, "...");
}

void child_stop(struct child *child)
{
    if (child->pid)
        kill(-child->pid, SIGKILL);
    child_ended(child, true);
    if (child->complaints)
        close(child->complaints);
    child->complaints = 0;
}

void arguments_add_option(struct arguments *arguments, const char *name, const char *value)
{
    if (!value)
        return;
    ARRAY_PUSH(*arguments, name);
    ARRAY_PUSH(*arguments, value);
}
