#include "cli/run/benchmark.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/interrupt.h"
#include "cli/run/bench_progress.h"
#include "load/run_folder.h"
#include "query/analyse.h"
#include "query/compare/noise.h"
#include "query/compare/settling.h"
#include "query/compare/usage.h"
#include "record/runner.h"

enum {
    DEFAULT_SECONDS = 30,
    MOST_PAIRS = 5000,
    REDRAW_MS = 1000,
    PLAIN_RUN_EVERY = 4, /* pairs */
    /* More output than this would make the disk a part of the result. */
    MOST_OUTPUT = 1024 * 1024,
};

/* The rate is to give each side this many samples in all. */
#define SAMPLES_WANTED 40000.0
#define HIGHEST_RATE 4999U
#define RATE_WITHOUT_WARMUP 2999U

/* Roughly what it takes to set up a recording and to read it. */
#define SECONDS_AROUND_A_RUN 0.1

struct benchmark {
    struct job *job;
    const struct bench_options *options;
    const char *folder;
    struct analysis_caches *caches;
    struct runner runner;
    struct bench_progress progress;
    int64_t start; /* by clock_ms() */
    double seconds;
    uint32_t pairs; /* that are finished */
    bool is_warm;
    uint64_t rate;
    bool drops_output;
    struct trial_result result; /* of the last trial */
    struct error notice;
    struct run_values plain[USAGES];
    struct run_values recorded[USAGES]; /* the twins of those */
};

static size_t sides_of(const struct benchmark *self)
{
    return self->options->commands.count > 1 ? SIDES : 1;
}

static double seconds_spent(const struct benchmark *self)
{
    return (double)(clock_ms() - self->start) / 1000;
}

static void draw_progress(struct benchmark *self)
{
    struct buffer state = {0};
    if (self->is_warm)
        buffer_printf(&state, "%s %u", sides_of(self) == SIDES ? "Pair" : "Run", self->pairs + 1);
    else
        buffer_add(&state, "Warming up");
    if (self->is_warm && (self->options->runs || self->pairs < LEAST_PAIRS))
        buffer_printf(&state, " of %s%d", self->options->runs ? "" : "at least ",
                      self->options->runs ? self->options->runs : LEAST_PAIRS);
    buffer_printf(&state, ", %.0f s", floor(seconds_spent(self)));
    if (!self->options->runs && seconds_spent(self) <= self->seconds)
        buffer_printf(&state, " of %g", self->seconds);
    buffer_add(&state, self->pairs ? "; Ctrl-C stops, and keeps what is finished" : "");
    bench_progress_draw(&self->progress, buffer_string(&state));
    buffer_free(&state);
}

/* One run */

static bool fail_command(struct benchmark *self, enum runner_command command, struct error *error)
{
    struct buffer ending = {0};
    recording_append_ending(&ending, &self->result.facts);
    error_set(error, "'%s' %s",
              command == RUNNER_PREPARE ? self->options->prepare
                                        : self->options->commands.items[command],
              buffer_string(&ending));
    buffer_free(&ending);
    bench_progress_end(&self->progress);
    recording_show_output((struct span){self->result.output, self->result.kept});
    return false;
}

static bool try(struct benchmark *self, const struct trial *trial, struct error *error)
{
    draw_progress(self);
    runner_begin(&self->runner, trial);
    while (!interrupt_pending() &&
           poll(&(struct pollfd){.fd = self->runner.line, .events = POLLIN}, 1, REDRAW_MS) <= 0)
        draw_progress(self);
    if (interrupt_pending())
        return FAIL(error, "interrupted before there was anything to tell");
    runner_finish(&self->runner, &self->result);
    if (recording_has_failed(&self->result.facts))
        return fail_command(self, trial->command, error);
    if (*self->result.message.text)
        *(self->result.ok ? &self->notice : error) = self->result.message;
    return self->result.ok;
}

/* `save_as` is empty for a run without sampling. */
static bool run(struct benchmark *self, enum runner_command command, const char *save_as,
                struct error *error)
{
    struct trial trial = {
        .command = command, .rate = self->rate, .drops_output = self->drops_output};
    snprintf(trial.save_as, sizeof trial.save_as, "%s", save_as);
    return (!self->options->prepare ||
            try(self, &(struct trial){.command = RUNNER_PREPARE}, error)) &&
           try(self, &trial, error);
}

/* The warm-up */

/* Of a run, in seconds. */
static uint64_t suitable_rate(const struct benchmark *self, double wall, double cpu)
{
    double pairs = self->seconds / (double)sides_of(self) / (wall + SECONDS_AROUND_A_RUN);
    pairs = self->options->runs ? self->options->runs : fmax(pairs, LEAST_PAIRS);
    return (uint64_t)CLAMP(SAMPLES_WANTED / (pairs * cpu), PROCESS_RATE, HIGHEST_RATE) | 1;
}

static bool warm_up(struct benchmark *self, struct error *error)
{
    self->rate = RATE_WITHOUT_WARMUP;
    for (int i = 0; i < self->options->warmup; i++) {
        double wall = 0;
        double cpu = 0;
        for (enum runner_command command = 0; command < sides_of(self); command++) {
            if (!run(self, command, "", error))
                return false;
            wall += (double)self->result.facts.wall_ns / 1e9 / (double)sides_of(self);
            cpu += (double)self->result.facts.cpu_ns / 1e9 / (double)sides_of(self);
            self->drops_output |= self->result.output_size > MOST_OUTPUT;
        }
        self->rate = suitable_rate(self, wall, cpu);
    }
    self->is_warm = true;
    return true;
}

/* A pair */

static void set_unfinished_path(struct buffer *path, const struct benchmark *self,
                                enum runner_command command)
{
    path->length = 0;
    buffer_printf(path, "%s/unfinished-%u.data", self->folder, command + 1);
}

static bool record_pair(struct benchmark *self, struct error *error)
{
    uint8_t coin = 0;
    if (getentropy(&coin, sizeof coin) != 0)
        return FAIL(error, "cannot draw the order of the runs: %s", strerror(errno));
    enum runner_command first = (enum runner_command)(coin % sides_of(self));
    struct recording twin = {0};
    struct buffer path = {0};
    bool ok = true;
    for (size_t i = 0; i < sides_of(self) && ok; i++) {
        enum runner_command command = (enum runner_command)((first + i) % sides_of(self));
        set_unfinished_path(&path, self, command);
        unlink(buffer_string(&path));
        ok = run(self, command, buffer_string(&path), error);
        twin = i == 0 ? self->result.facts : twin;
    }
    buffer_free(&path);
    if (!ok || self->pairs % PLAIN_RUN_EVERY != 0)
        return ok;
    if (!run(self, first, "", error))
        return interrupt_pending() != 0; /* the pair itself is finished */
    for (enum usage usage = 0; usage < USAGES; usage++) {
        ARRAY_PUSH(self->plain[usage], usage_of(&self->result.facts, usage));
        ARRAY_PUSH(self->recorded[usage], usage_of(&twin, usage));
    }
    return true;
}

/* An interrupt waits until it is loaded. */
static bool keep_pair(struct benchmark *self, struct error *error)
{
    struct loader *loader = &self->job->loader;
    struct buffer from = {0};
    struct buffer to = {0};
    bool is_alone = sides_of(self) < SIDES;
    bool ok = self->pairs++ > 0 || run_folder_set_aside(self->folder);
    for (enum runner_command command = 0; command < sides_of(self) && ok; command++) {
        enum run_kind kind = command == RUNNER_BEFORE ? RUN_BEFORE : RUN_AFTER;
        kind = is_alone ? RUN_ALONE : kind;
        set_unfinished_path(&from, self, command);
        run_folder_set_path(&to, self->folder, kind, self->pairs);
        ok = rename(buffer_string(&from), buffer_string(&to)) == 0;
        loader_add_run(loader, buffer_string(&to), run_side(kind), self->pairs);
    }
    ok = ok || FAIL(error, "cannot keep the runs in %s: %s", self->folder, strerror(errno));
    while (ok && loader_busy(loader))
        ok = loader_step(loader, error) != LOAD_FAILED;
    buffer_free(&from);
    buffer_free(&to);
    return ok;
}

static bool assess(struct benchmark *self, bool *has_settled, struct error *error)
{
    const struct request *request = self->job->request;
    struct analysis analysis;
    if (!analysis_run_with(&analysis, loader_profile(&self->job->loader), &request->query,
                           self->caches, NULL, error))
        return false;
    *has_settled = runs_have_settled(&analysis, request->fail_above >= 0 ? request->fail_above / 100
                                                                         : INFINITY);
    bench_progress_take(&self->progress, &analysis);
    analysis_free(&analysis);
    return true;
}

static bool run_pairs(struct benchmark *self, struct error *error)
{
    double start = seconds_spent(self);
    for (;;) {
        bool has_settled = false;
        if (!record_pair(self, error))
            return interrupt_pending() && self->pairs > 0;
        if (!keep_pair(self, error) || !assess(self, &has_settled, error))
            return false;
        double next_end = seconds_spent(self) + (seconds_spent(self) - start) / self->pairs;
        bool is_over = has_settled || self->pairs == MOST_PAIRS ||
                       (self->pairs >= LEAST_PAIRS && next_end > self->seconds);
        if (interrupt_pending() ||
            (self->options->runs ? self->pairs == (uint32_t)self->options->runs : is_over))
            return true;
    }
}

static void finish(struct benchmark *self, struct sampling_cost *cost)
{
    const struct profile *profile = loader_profile(&self->job->loader);
    runner_stop(&self->runner);
    bench_progress_end(&self->progress);
    struct buffer path = {0};
    for (enum runner_command command = 0; command < sides_of(self); command++) {
        set_unfinished_path(&path, self, command);
        unlink(buffer_string(&path));
    }
    buffer_free(&path);
    if (*self->notice.text)
        warnings_add(&self->job->warnings, NO_ID, WARNING_OTHER, "%s", self->notice.text);
    *cost = (struct sampling_cost){
        .rate = profile->inputs.count ? profile->inputs.items[0].recording.sampling.frequency : 0,
        .runs = self->plain[USAGE_WALL].count,
        .wall = usage_compare(self->plain[USAGE_WALL], self->recorded[USAGE_WALL], FALSE_ALARM),
        .cpu = usage_compare(self->plain[USAGE_CPU], self->recorded[USAGE_CPU], FALSE_ALARM)};
    for (enum usage usage = 0; usage < USAGES; usage++) {
        ARRAY_FREE(self->plain[usage]);
        ARRAY_FREE(self->recorded[usage]);
    }
}

bool benchmark_run(struct job *job, const char *folder, struct analysis_caches *caches,
                   struct sampling_cost *cost, struct error *error)
{
    const struct request *request = job->request;
    struct benchmark self = {.job = job,
                             .options = &request->bench,
                             .folder = folder,
                             .caches = caches,
                             .start = clock_ms(),
                             .seconds = request->record.duration > 0 ? request->record.duration
                                                                     : DEFAULT_SECONDS};
    struct runner_options options = {.commands[RUNNER_PREPARE] = request->bench.prepare,
                                     .record = request->record,
                                     .read = request->read};
    for (size_t i = 0; i < sides_of(&self); i++)
        options.commands[i] = request->bench.commands.items[i];
    bench_progress_init(&self.progress, request->show.ascii);
    bool ok = runner_start(&self.runner, &options, error) && warm_up(&self, error) &&
              run_pairs(&self, error);
    finish(&self, cost);
    return ok;
}
