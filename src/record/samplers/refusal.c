#include "record/samplers/refusal.h"

#include <errno.h>
#include <unistd.h>

#include "record/proc.h"

#define PARANOID "perf_event_paranoid"

/* The highest levels of that setting that allow each thing. */
enum {
    ALLOWS_SYSTEM = 0,
    ALLOWS_USER_CODE = 2,
};

#define PERFMON_CAPABILITY 38

static bool has_system_call_filter(void)
{
    return proc_status(getpid(), 0, "Seccomp") > 0;
}

/* Says so if it is gone, or is not this user's to look into. */
static bool explain_process(struct error *error, int reason, pid_t pid)
{
    int64_t owner = pid ? proc_status(pid, 0, "Uid") : (int64_t)geteuid();
    if (reason == ESRCH || owner < 0)
        error_set(error, "there is no process %d; check the pid", pid);
    else if (geteuid() != 0 && owner != geteuid())
        error_set(error, "process %d is another user's; record as that user, or with sudo", pid);
    else
        return false;
    return true;
}

static const char *sudo(void)
{
    return geteuid() == 0 ? "" : "sudo ";
}

/* PERFMON came with Linux 5.8, and does not lift the levels above 2 that distributions add. */
static const char *capability(void)
{
    bool suffices = proc_setting("cap_last_cap", 0) >= PERFMON_CAPABILITY &&
                    proc_setting(PARANOID, 0) <= ALLOWS_USER_CODE;
    return suffices ? "PERFMON" : "SYS_ADMIN";
}

void refusal_of_events(struct error *error, int reason, pid_t pid)
{
    int level = (int)proc_setting(PARANOID, INT32_MIN);
    int needed = pid ? ALLOWS_USER_CODE : ALLOWS_SYSTEM;
    if (explain_process(error, reason, pid))
        return;
    if (reason == EMFILE || reason == ENFILE)
        error_set(error, "each thread needs a descriptor on each CPU, and there are too few; raise "
                         "'ulimit -Hn'");
    else if (level == INT32_MIN)
        error_set(error, "this kernel has no perf events; it needs CONFIG_PERF_EVENTS");
    else if (reason == EACCES && level > needed && geteuid() != 0)
        error_set(error,
                  "kernel." PARANOID " is %d, which forbids %s; run 'sudo sysctl kernel." PARANOID
                  "=%d', or use sudo",
                  level, pid ? "perf events" : "-a", needed);
    else if ((reason == EPERM || reason == ENOSYS || reason == EACCES) && has_system_call_filter())
        error_set(error,
                  "a seccomp filter forbids perf_event_open; give the container CAP_%s "
                  "(docker run --cap-add %s)",
                  capability(), capability());
    else if (reason == EACCES && level > needed)
        error_set(error,
                  "kernel." PARANOID
                  " is %d, and root here lacks CAP_%s; grant that, or set it to %d on the host",
                  level, capability(), needed);
    else if (reason == EACCES || reason == EPERM)
        error_set(error,
                  "the process is protected, or a security module forbids perf events; use %sa "
                  "policy that allows them",
                  geteuid() == 0 ? "" : "sudo, or ");
    else
        error_set(error, "perf_event_open failed: %s", strerror(reason));
}

void refusal_of_ptrace(struct error *error, int reason, pid_t pid)
{
    int scope = (int)proc_setting("yama/ptrace_scope", 0);
    int64_t tracer = proc_status(pid, 0, "TracerPid");
    if (explain_process(error, reason, pid))
        return;
    if (tracer > 0)
        error_set(error, "process %d is being traced by process %d; detach that first", pid,
                  (int)tracer);
    else if (reason == EACCES && scope == 3)
        error_set(error, "kernel.yama.ptrace_scope is 3, which forbids ptrace until the next boot");
    else if (reason == EACCES && scope > 0)
        error_set(error,
                  "kernel.yama.ptrace_scope is %d; run '%ssysctl kernel.yama.ptrace_scope=0', or "
                  "get CAP_SYS_PTRACE",
                  scope, sudo());
    else if (reason != EACCES && has_system_call_filter())
        error_set(error, "a seccomp filter forbids ptrace; give the container CAP_SYS_PTRACE");
    else
        error_set(error, "process %d may not be traced; that needs %sCAP_SYS_PTRACE", pid,
                  geteuid() == 0 ? "" : "sudo or ");
}

void refusal_of_kernel_event(struct error *error, const char *name, bool is_tracepoint)
{
    if (is_tracepoint && geteuid() == 0)
        error_set(
            error,
            "%s is a tracepoint, and those are for root; this container needs tracefs and CAP_%s",
            name, capability());
    else if (is_tracepoint)
        error_set(error, "%s is a tracepoint, and those are for root; use sudo", name);
    else
        error_set(error,
                  "%s counts in the kernel, and kernel." PARANOID
                  " is %d; run '%ssysctl kernel." PARANOID "=1'",
                  name, (int)proc_setting(PARANOID, 0), sudo());
}
