#include "record/samplers/sampling.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/descriptor.h"
#include "record/heap/preload.h"
#include "record/samplers/sampler.h"
#include "record/samplers/tracing.h"

enum {
    ROUND_MS = 50,
    SETTLE_MS = 250,
    SHORTEST_SLICE_NS = 100000,
};

/* The places in the list of what to wait for. */
enum {
    WAIT_SIGNALS,
    WAIT_OUTPUT,
};

/* Starting */

/* An id of a thread stands for its process. */
static bool find_targets(struct sampling *sampling, struct error *error)
{
    const struct record_options *options = sampling->options;
    sampling->launches = !options->pids && !options->all_cpus;
    sampling->facts.scope = sampling->launches ? SCOPE_COMMAND
                            : options->pids    ? SCOPE_PROCESS
                                               : SCOPE_SYSTEM;
    if (sampling->launches)
        ARRAY_PUSH(sampling->targets, sampling->command);
    for (struct span rest = span_of(options->pids); rest.length;) {
        struct span text = span_take_field(&rest, ',');
        uint64_t id = 0;
        int64_t pid =
            span_to_u64(text, &id) && id <= INT32_MAX ? proc_status((pid_t)id, 0, "Tgid") : -1;
        if (pid <= 0)
            return FAIL(error, "there is no process %.*s; check the pid", SPAN_ARGS(text));
        ARRAY_PUSH(sampling->targets, (pid_t)pid);
    }
    return true;
}

/* Where both are refused, the cause that is told is that of the better one. */
static enum opening open_sampler(struct sampler **sampler, struct sampling *sampling,
                                 struct error *error)
{
    enum sampler_choice choice = sampling->options->sampler;
    if (sampling->options->heap)
        return heap_sampler_open(sampler, sampling, error);
    if (choice == SAMPLER_PTRACE)
        return stop_sampler_open(sampler, sampling, error);
    enum opening result = event_sampler_open(sampler, sampling, error);
    if (result != OPENING_REFUSED || choice != SAMPLER_AUTO ||
        stop_sampler_open(sampler, sampling, &(struct error){""}) != OPENED)
        return result;
    sampling->notice.length = 0;
    buffer_printf(&sampling->notice, "sampled by brief ptrace stops, as %s", error->text);
    return OPENED;
}

/*
 * Among many busy threads it must still run before its rings are full. Root may ask for priority,
 * and from Linux 6.12 anyone for short turns that come soon.
 */
static void ask_for_prompt_turns(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } turns = {.size = sizeof turns, .runtime = SHORTEST_SLICE_NS};
    setpriority(PRIO_PROCESS, 0, PRIO_MIN);
    turns.nice = getpriority(PRIO_PROCESS, 0);
    syscall(SYS_sched_setattr, 0, &turns, 0);
}

static int catch_signals(void)
{
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGINT);
    sigaddset(&caught, SIGTERM);
    sigaddset(&caught, SIGCHLD);
    return signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC);
}

static bool fail_to_run(const char *program, int reason, struct error *error)
{
    return FAIL(error, "cannot run %s: %s; check its name", program, strerror(reason));
}

static struct sampling_start start(struct sampler **sampler, struct sampling *sampling, int report)
{
    const char *const *command = sampling->options->command;
    struct sampling_start outcome = {0};
    struct held_child held = {0};
    if (sampling->options->drops_output)
        drop_standard_output();
    if (sampling->options->heap)
        preload_export(sampling->options->preload, sampling->options->heap);
    if (command && !child_hold(&held, command)) {
        fail_to_run(command[0], errno, &outcome.message);
        return outcome;
    }
    sampling->command = held.pid;
    close_all_but((int[]){STDERR_FILENO, sampling->stream.fd, report, command ? held.line : report},
                  4);
    ask_for_prompt_turns();
    ARRAY_PUSH(sampling->waits, (struct pollfd){.fd = catch_signals(), .events = POLLIN});
    ARRAY_PUSH(sampling->waits, (struct pollfd){.fd = sampling->stream.fd});
    if (!find_targets(sampling, &outcome.message))
        return outcome;

    enum opening result = open_sampler(sampler, sampling, &outcome.message);
    outcome.needs_perf = result == OPENING_NEEDS_PERF;
    outcome.is_kernel_hidden = sampling->is_kernel_hidden;
    sampling->released = clock_ns(CLOCK_MONOTONIC);
    outcome.ok = result == OPENED && (!command || child_release(&held) ||
                                      fail_to_run(command[0], errno, &outcome.message));
    if (outcome.ok)
        error_set(&outcome.message, "%s", buffer_string(&sampling->notice));
    return outcome;
}

/* Running */

static bool is_asked_to_stop(const struct sampling *sampling)
{
    bool asked = false;
    for (struct signalfd_siginfo caught;
         read(sampling->waits.items[WAIT_SIGNALS].fd, &caught, sizeof caught) > 0;)
        asked = asked || caught.ssi_signo != SIGCHLD;
    return asked;
}

static bool has_command_ended(const struct sampling *sampling)
{
    siginfo_t event = {0};
    return sampling->command &&
           waitid(P_PID, (id_t)sampling->command, &event, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           event.si_pid && event.si_code != CLD_TRAPPED;
}

static bool have_targets_ended(const struct sampling *sampling)
{
    for (size_t i = 0; i < sampling->targets.count; i++) {
        struct proc_stat stat = proc_stat(sampling->targets.items[i], 0);
        if (stat.state != 'Z' || stat.threads > 1)
            return false;
    }
    return sampling->targets.count && !sampling->command;
}

/* A child that an attached process had before brings all its time with it as it ends. */
static void settle(struct sampler *sampler, struct sampling *sampling, int64_t at_least)
{
    struct cpu_account *account = &sampling->account;
    cpu_account_read(account);
    account->counted = MAX(account->counted, at_least);
    int64_t bound = sampling->launches ? INT64_MAX : sampler->cpu_bound(sampler);
    sampler->collect(sampler);
    cpu_account_settle(account, &sampling->stream, MIN(account->counted, bound));
    sampling->facts.cpu_ns =
        sampling->launches ? account->counted : MIN(account->counted, MAX(bound, account->shown));
}

/* Returns whether the command ended by itself. */
static bool sample(struct sampler *sampler, struct sampling *sampling)
{
    struct pollfd *waits = sampling->waits.items;
    for (int64_t next_settling = clock_ms() + SETTLE_MS, next_round = 0;;) {
        waits[WAIT_OUTPUT].events = sampling->stream.is_full ? POLLOUT : 0;
        int ready = poll(waits, sampling->waits.count, sampler->interval_ms);
        if (waits[WAIT_OUTPUT].revents & POLLERR ||
            (waits[WAIT_SIGNALS].revents && is_asked_to_stop(sampling)))
            return false;
        if (waits[WAIT_SIGNALS].revents && has_command_ended(sampling))
            return true;
        if (clock_ms() < next_settling) {
            sampler->collect(sampler);
        } else {
            if (have_targets_ended(sampling))
                return false;
            settle(sampler, sampling, 0);
            next_settling = clock_ms() + SETTLE_MS;
        }
        /* Waking the reader for each stop of a thread would cost more than the stop. */
        if (ready > !!waits[WAIT_SIGNALS].revents || clock_ms() >= next_round) {
            stream_end_round(&sampling->stream);
            next_round = clock_ms() + ROUND_MS;
        }
    }
}

struct sampling_run {
    struct sampler *sampler;
    struct sampling *sampling;
    bool has_ended; /* the command, by itself */
};

static void *sample_and_stop(void *argument)
{
    struct sampling_run *job = argument;
    struct sampling *sampling = job->sampling;
    job->has_ended = sample(job->sampler, sampling);
    if (job->has_ended && sampling->launches)
        sampling->facts.wall_ns = clock_ns(CLOCK_MONOTONIC) - sampling->released;
    job->sampler->stop(job->sampler);
    return NULL;
}

static bool sample_to_the_end(struct sampler *sampler, struct sampling *sampling)
{
    struct sampling_run job = {sampler, sampling, false};
    tracing_run(sample_and_stop, &job);
    return job.has_ended;
}

/* Returns its status as a shell reports it. */
static int wait_for_command(struct sampling *sampling, int64_t *cpu_ns)
{
    struct child_usage used = child_wait_for_usage(sampling->command);
    if (sampling->launches) {
        *cpu_ns = used.cpu_ns;
        sampling->facts.peak_memory = used.peak_memory;
    }
    return used.status;
}

static _Noreturn void run(const struct record_options *options, int output, int report)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL); /* the browser's handlers are not for it */
    if (read(report, &(char){0}, 1) != 1)
        _exit(EXIT_FAILURE);
    fcntl(output, F_SETFL, O_NONBLOCK);
    struct sampler *sampler = NULL;
    struct sampling sampling = {
        .options = options, .stream.fd = output, .facts.profiler = PROFILER_EVENTS};
    cpu_account_init(&sampling.account);
    struct sampling_start outcome = start(&sampler, &sampling, report);
    write_all(report, BYTES_OF(outcome));
    if (!outcome.ok || !sampler)
        _exit(EXIT_FAILURE);
    prctl(PR_SET_NAME, "ncflame-sampler");
    stream_add_facts(&sampling.stream, &sampling.facts);

    int64_t cpu_ns = 0;
    bool has_ended = sample_to_the_end(sampler, &sampling);
    int status = has_ended ? wait_for_command(&sampling, &cpu_ns) : 0;
    settle(sampler, &sampling, cpu_ns);
    if (options->needs_a_sample && !options->heap)
        cpu_account_leave_a_sample(&sampling.account, &sampling.stream);
    stream_add_facts(&sampling.stream, &sampling.facts);
    if (sampling.command && !has_ended)
        kill(sampling.command, SIGTERM);
    stream_finish(&sampling.stream);
    close(output);
    _exit(sampling.command && !has_ended ? wait_for_command(&sampling, &cpu_ns) : status);
}

int sampling_hold(struct child *child, const struct record_options *options, int input, int output)
{
    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        return -1;
    if (child_fork(child, input) && child->pid == 0) {
        close(line[0]);
        run(options, output, line[1]);
    }
    close(line[1]);
    return line[0];
}

struct sampling_start sampling_release(int line)
{
    struct sampling_start outcome = {
        .message = {"cannot start recording: there is no process to spare"}};
    if (line < 0)
        return outcome;
    send(line, "", 1, MSG_NOSIGNAL);
    while (read(line, &outcome, sizeof outcome) < 0 && errno == EINTR)
        continue;
    close(line);
    return outcome;
}
