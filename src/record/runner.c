#include "record/runner.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/number.h"
#include "base/system/clock.h"
#include "record/command_words.h"
#include "record/proc.h"
#include "record/recorder.h"

enum {
    HEAD_START_MS = 200,
    TICK_MS = 10,
};

/* A trial's process, which leads a session and is never freed */

static void keep_output(struct trial_result *result, int file)
{
    off_t size = MAX(lseek(file, 0, SEEK_END), 0);
    ssize_t got = pread(file, result->output, TRIAL_OUTPUT_KEPT, MAX(size - TRIAL_OUTPUT_KEPT, 0));
    result->output_size = (uint64_t)size;
    result->kept = (size_t)MAX(got, 0);
}

/* As after a recording, what the command left running is ended; unless it only prepares. */
static void run_plain(struct trial_result *result, const struct record_options *options,
                      bool prepares)
{
    struct held_child held;
    sigset_t ends;
    sigemptyset(&ends);
    sigaddset(&ends, SIGTERM);
    sigaddset(&ends, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ends, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
    if (options->drops_output)
        drop_standard_output();
    bool is_held = child_hold(&held, options->command);
    int64_t start = clock_ns(CLOCK_MONOTONIC);
    if (!is_held || !child_release(&held)) {
        error_set(&result->message, "cannot run %s: %s", options->command[0], strerror(errno));
        return;
    }
    int number = 0;
    sigwait(&ends, &number);
    int64_t end = clock_ns(CLOCK_MONOTONIC);
    while ((number == SIGTERM || !prepares) && proc_signal_session(getpid(), SIGKILL, false))
        poll(NULL, 0, 1); /* one may have forked meanwhile */
    struct child_usage used = child_wait_for_usage(held.pid);
    result->ok = true;
    result->facts = (struct recording){
        .wall_ns = end - start, .cpu_ns = used.cpu_ns, .ending = {true, (uint64_t)used.status}};
    keep_output(result, STDERR_FILENO);
}

/* Reading begins with loading symbols, which would crowd a short command. */
static void give_head_start(struct child *sampler)
{
    for (int64_t end = clock_ms() + HEAD_START_MS;
         clock_ms() < end && !child_ended(sampler, false);)
        poll(NULL, 0, TICK_MS);
}

static void run_recorded(struct trial_result *result, const struct runner_options *options,
                         const struct trial *trial)
{
    struct error *error = &result->message;
    struct recorder recorder;
    struct loader loader;
    struct read_options read = options->read;
    read.inlining = INLINE_NEVER; /* whoever opens the file finds those */
    read.keep = (struct detail_kept){0};
    loader_init(&loader, read);
    if (!recorder_start(&recorder, &options->record, true, trial->save_as, error))
        return;
    recorder.facts.program = options->commands[trial->command];
    loader_add_recording(&loader, &recorder.live);
    give_head_start(&recorder.sampler);
    enum load_state state = LOAD_MORE;
    while (state != LOAD_DONE && state != LOAD_FAILED) {
        if (state == LOAD_WAIT)
            poll(&(struct pollfd){.fd = loader_fd(&loader), .events = POLLIN}, 1, -1);
        state = loader_step(&loader, error);
    }
    const struct recording *facts = &loader_profile(&loader)->inputs.items[0].recording;
    result->facts = (struct recording){.wall_ns = facts->wall_ns,
                                       .cpu_ns = facts->cpu_ns,
                                       .ending = facts->ending,
                                       .sampling = facts->sampling};
    keep_output(result, recorder.sampler.complaints);
    saved_recording_begin(&recorder.saved);
    result->ok = saved_recording_close(&recorder.saved, error) && state == LOAD_DONE &&
                 (facts->wall_ns || FAIL(error, "the recording ended before the command did"));
    if (result->ok)
        error_set(error, "%s", buffer_string(&recorder.notice));
    recorder_free(&recorder);
}

static _Noreturn void run_trial(struct runner_options options, const struct trial *trial,
                                const struct arguments *words, int line)
{
    struct trial_result result = {0};
    struct number rate = format_decimal(trial->rate, 0);
    options.record.command = words->items;
    options.record.is_rate_advice = !options.record.frequency;
    options.record.frequency = options.record.frequency ? options.record.frequency : rate.text;
    options.record.duration = 0;
    options.record.needs_a_sample = true;
    options.record.drops_output = trial->drops_output;
    if (*trial->save_as)
        run_recorded(&result, &options, trial);
    else
        run_plain(&result, &options.record, trial->command == RUNNER_PREPARE);
    send(line, &result, sizeof result, MSG_NOSIGNAL);
    _exit(EXIT_SUCCESS);
}

/* The runner's process */

/* If one of the two needs a shell, both get one. */
static void split_commands(struct arguments words[RUNNER_COMMANDS], const char *const *commands,
                           struct arena *texts)
{
    bool is_direct = true;
    for (enum runner_command i = RUNNER_BEFORE; i <= RUNNER_AFTER; i++)
        is_direct =
            is_direct && (!commands[i] || command_words_split(&words[i], commands[i], texts));
    for (enum runner_command i = 0; i < RUNNER_COMMANDS; i++) {
        if (!is_direct || i == RUNNER_PREPARE)
            command_words_for_shell(&words[i], commands[i]);
    }
}

static _Noreturn void serve(const struct runner_options *options, int line)
{
    struct arguments words[RUNNER_COMMANDS] = {{0}};
    struct arena texts = {0};
    signal(SIGTERM, SIG_DFL);
    split_commands(words, options->commands, &texts);
    for (struct trial trial; recv(line, &trial, sizeof trial, 0) == sizeof trial;) {
        struct child worker;
        if (!child_fork(&worker, -1))
            break;
        if (worker.pid == 0)
            run_trial(*options, &trial, &words[trial.command], line);
        child_ended(&worker, true);
        child_stop(&worker);
        if (!child_succeeded(&worker))
            break;
    }
    _exit(EXIT_SUCCESS);
}

/* ncflame's side */

bool runner_start(struct runner *runner, const struct runner_options *options, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, "cannot start the runs: %s", strerror(errno));
    bool started = child_fork(&runner->process, -1);
    if (started && runner->process.pid == 0) {
        close(ends[0]);
        serve(options, ends[1]);
    }
    close(ends[1]);
    runner->line = ends[0];
    return started || FAIL(error, "cannot start the runs: there is no process to spare");
}

void runner_begin(const struct runner *runner, const struct trial *trial)
{
    send(runner->line, trial, sizeof *trial, MSG_NOSIGNAL);
}

void runner_finish(const struct runner *runner, struct trial_result *result)
{
    if (recv(runner->line, result, sizeof *result, 0) != sizeof *result)
        *result = (struct trial_result){.message = {"the process that made the run has died"}};
}

/* A trial's process gets SIGTERM when the runner's dies, and holds the line until it is gone. */
void runner_stop(struct runner *runner)
{
    child_stop(&runner->process);
    if (!runner->line)
        return;
    struct trial_result unread;
    for (ssize_t got;
         (got = recv(runner->line, &unread, sizeof unread, 0)) > 0 || (got < 0 && errno == EINTR);)
        continue;
    close(runner->line);
    runner->line = 0;
}
