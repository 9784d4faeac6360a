#include "record/samplers/tracing.h"

#include <errno.h>
#include <pthread.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/remote.h"
#include "record/proc.h"

#define SECOND INT64_C(1000000000)
#define PATIENCE (SECOND / 10)

/* The next stop or end that is yet to be collected. Its si_pid is 0 if there is none. */
static siginfo_t peek(idtype_t kind, pid_t id)
{
    siginfo_t event = {0};
    waitid(kind, (id_t)id, &event, WEXITED | WNOHANG | WNOWAIT | __WALL);
    return event;
}

/* It asks for each thread by its id, as a stop that is not collected hides the events after it. */
static void collect_ended_threads(void)
{
    struct pid_list processes = {0};
    struct pid_list threads = {0};
    proc_list(&processes, 0);
    for (size_t i = 0; i < processes.count; i++) {
        proc_list(&threads, processes.items[i]);
        for (size_t k = 0; k < threads.count; k++) {
            siginfo_t event = peek(P_PID, threads.items[k]);
            if (event.si_pid && event.si_pid != processes.items[i] && event.si_code != CLD_TRAPPED)
                waitpid(event.si_pid, NULL, WNOHANG | __WALL);
        }
    }
    ARRAY_FREE(processes);
    ARRAY_FREE(threads);
}

static bool ends_soon(pthread_t thread)
{
    int64_t end = clock_ns(CLOCK_REALTIME) + PATIENCE;
    struct timespec deadline = {.tv_sec = end / SECOND, .tv_nsec = (long)(end % SECOND)};
    return pthread_timedjoin_np(thread, NULL, &deadline) != ETIMEDOUT;
}

/*
 * An exec waits until the tracer has collected the threads that it ends. It holds a lock meanwhile,
 * for which PTRACE_SEIZE waits, and before Linux 5.7 a read of the process's memory too. So this
 * thread does the collecting whenever the tracer leaves an event lying.
 */
void tracing_run(void *tracer(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, tracer, argument) != 0)
        return;
    for (pid_t lying = 0; !ends_soon(thread);) {
        pid_t next = peek(P_ALL, 0).si_pid;
        if (next && next == lying)
            collect_ended_threads();
        lying = next;
    }
}

/* A thread that is seized as it execs turns up under the id of its process, and traced. */
bool tracing_seize(pid_t tid, unsigned options)
{
    if (ptrace(PTRACE_SEIZE, tid, NULL, remote_pointer(options)) == 0)
        return true;
    int reason = errno;
    bool is_traced = proc_status(tid, tid, "TracerPid") == syscall(SYS_gettid);
    errno = reason;
    return is_traced;
}

void tracing_take_stops(pid_t command, stop_taker *take, void *context)
{
    for (siginfo_t event; (event = peek(P_ALL, 0)).si_pid;) {
        if (event.si_code != CLD_TRAPPED && event.si_pid == command)
            return;
        /* A thread whose id an exec has changed takes no request until its stop is collected. */
        if (event.si_code != CLD_TRAPPED)
            waitpid(event.si_pid, NULL, WNOHANG | __WALL);
        else if (waitid(P_PID, (id_t)event.si_pid, &event, WSTOPPED | WNOHANG | __WALL) == 0 &&
                 event.si_pid)
            take(context, event.si_pid, event.si_status);
    }
}
