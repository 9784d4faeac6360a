#include "query/evidence/checks.h"

#include <inttypes.h>

#include "model/symbol.h"
#include "query/events.h"

/* The shares from which something is worth a warning. */
#define MUCH_LOST 0.001
#define MUCH_IDLE 0.25

/* Of the duration. */
#define LITTLE_RUNNING 0.5

enum {
    FEW_SAMPLES = 100
};

static void check_throttling(struct evidence *evidence, const struct selection *selection)
{
    uint64_t pauses = 0;
    for (size_t i = 0; i < selection->inputs.count; i++)
        pauses += selection_input(selection, i)->throttles;
    if (pauses)
        ARRAY_PUSH(
            evidence->diagnostics,
            (struct diagnostic){
                .kind = "throttled",
                .brief = "throttled",
                .finding = evidence_text(
                    evidence, "The kernel paused the sampling %s, so busy moments weigh too little",
                    format_counted(pauses, "time").text),
                .cause = "Samples came faster than kernel.perf_event_max_sample_rate allows.",
                .remedy = "record at a lower rate, such as -F 999, or with a larger -c",
                .share = NO_SHARE,
                .harm = 0.12,
            });
}

static void check_idle(struct evidence *evidence, const struct stack_quality *quality,
                       const struct profile *profile)
{
    bool of_script = frames_find_text(&profile->frames, SPAN(IDLE_NAME)) != NO_ID;
    if (share_of(quality->idle, quality->total) >= MUCH_IDLE)
        evidence_add_share(
            evidence,
            (struct diagnostic){
                .kind = "idle",
                .brief = "idle",
                .finding =
                    of_script ? "of the weight is idle time" : "of the weight is the idle task",
                .cause =
                    of_script
                        ? "The program mostly waited for its next event."
                        : "The recording is system-wide, and the CPUs mostly had nothing to do.",
                .remedy = of_script ? "ncflame --no-idle, or record under more load"
                                    : "ncflame --no-idle, or perf record -g -p PID",
                .share = share_of(quality->idle, quality->total),
                .harm = 0.05,
            });
}

static void check_counts(struct evidence *evidence, const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    double lost = 0;
    double recorded = 0;
    for (size_t i = 0; i < analysis->selection.inputs.count; i++)
        lost += (double)selection_input(&analysis->selection, i)->lost_samples;
    for (size_t i = 0; i < profile->series.count; i++) {
        if (!profile->series.items[i].state &&
            query_uses_input(&analysis->query, profile, profile->series.items[i].input))
            recorded += (double)profile->series.items[i].samples;
    }
    if (share_of(lost, lost + recorded) >= MUCH_LOST)
        evidence_add_share(
            evidence,
            (struct diagnostic){
                .kind = "lost-samples",
                .brief = "samples lost",
                .finding = evidence_text(evidence, "of the samples were lost (%s)",
                                         format_count((uint64_t)lost).text),
                .cause = "The recorder could not keep up, most likely at the busiest moments.",
                .remedy = "perf record -m 16M, or a lower rate such as -F 99",
                .share = share_of(lost, lost + recorded),
                .harm = 2,
            });

    uint64_t samples = analysis->whole.side[SIDE_MAIN].samples;
    if (analysis->comparing)
        samples = MIN(samples, analysis->whole.side[SIDE_BASE].samples);
    if (!analysis->counted || analysis->selection.intervals || samples >= FEW_SAMPLES)
        return;
    struct diagnostic few = {
        .kind = "few-samples",
        .brief = "few samples",
        .finding = evidence_text(
            evidence, "Few samples: with only %" PRIu64 ", a share can be off by 10 points or more",
            samples),
        .cause = "The recording is short or slow, or the program was mostly waiting.",
        .remedy = selection_from_perf(&analysis->selection)
                      ? "record for longer, or faster with perf record -F 999"
                      : "record for longer, or at a higher rate",
        .share = NO_SHARE,
        .harm = 0.1,
    };
    ARRAY_PUSH(evidence->diagnostics, few);
}

static void check_input(struct evidence *evidence, const struct input *input)
{
    evidence->skipped_lines += input->skipped_lines;
    if (input->skipped_lines == 0)
        return;
    struct number count = format_counted(input->skipped_lines, "line");
    double share = share_of((double)input->skipped_lines, (double)input->lines);
    struct diagnostic skipped = {
        .kind = "skipped-lines",
        .brief = evidence_text(evidence, "%s skipped", count.text),
        .finding =
            evidence_text(evidence, "Skipped %s of %s (%s), the first at line %" PRIu64, count.text,
                          input->name, format_share(share).text, input->first_skipped_line),
        .cause = "Other text got into the file, or it is in another format.",
        .remedy = "ncflame info --strict stops at the first; --format names the format",
        .share = share,
        .harm = 0.11 + share,
    };
    ARRAY_PUSH(evidence->diagnostics, skipped);
}

static void check_events(struct evidence *evidence, const struct analysis *analysis)
{
    struct event_list events = events_list(analysis->profile, &analysis->query);
    struct buffer others = {0};
    while (events.count && ARRAY_LAST(events).derived)
        events.count--;
    events_append_others(&others, &events, analysis->event);
    double all = 0;
    double hidden = 0;
    const char *example = NULL;
    for (size_t i = events.count; i-- > 0;) {
        bool other = !events_include(analysis->event, events.items[i].name);
        all += (double)events.items[i].samples;
        hidden += other ? (double)events.items[i].samples : 0;
        example = other ? events.items[i].name : example;
    }
    /* Formats that measure each sample in several ways leave no samples out. */
    if (example && selection_from_perf(&analysis->selection) && !analysis->selection.intervals &&
        !analysis->query.events)
        evidence_add_share(
            evidence,
            (struct diagnostic){
                .kind = "other-events",
                .brief = "in other events",
                .finding = evidence_text(evidence, "of the samples belong to other events: %s",
                                         buffer_string(&others)),
                .cause = "Several events were recorded, and one is shown.",
                .remedy = evidence_text(evidence, "ncflame --event %s, or --event A,B to add them",
                                        example),
                .share = share_of(hidden, all),
                .harm = 0.2,
            });
    buffer_free(&others);
    ARRAY_FREE(events);
}

/* What loading and choosing had to say, apart from skipped lines, which have their own entry. */
static void check_warnings(struct evidence *evidence, const struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->list.count; i++) {
        struct warning warning = warnings->list.items[i];
        bool partial = warning.kind == WARNING_INCOMPLETE;
        struct diagnostic diagnostic = {
            .kind = partial ? "incomplete" : "warning",
            .brief = partial ? "incomplete" : "1 warning",
            .finding = warning.text,
            .cause = partial ? "The input ended early, or loading was stopped." : NULL,
            .remedy =
                partial ? "copy the file again, or record again and let the recorder finish" : NULL,
            .share = NO_SHARE,
            .harm = partial ? 0.5 : 0.04,
        };
        if (warning.kind != WARNING_SKIPPED)
            ARRAY_PUSH(evidence->diagnostics, diagnostic);
    }
}

/* The CPU time of the chosen events, in nanoseconds; 0 if they do not tell it. */
static double cpu_time(const struct analysis *analysis, const struct input *input)
{
    struct cost whole = analysis->whole.side[SIDE_MAIN];
    if (analysis->selection.quantity == QUANTITY_CPU_TIME)
        return (double)whole.weight * analysis->unit_scale *
               (double)unit_nanoseconds(analysis->unit);
    return span_contains(span_of(analysis->event), "cycles")
               ? share_of((double)whole.samples * 1e9, (double)input->frequency)
               : 0;
}

static void note_waiting(struct evidence *evidence, const struct analysis *analysis,
                         const struct stack_quality *quality)
{
    if (analysis->selection.inputs.count == 0)
        return;
    const struct input *input = selection_input(&analysis->selection, 0);
    double running = cpu_time(analysis, input);
    double duration = (double)input_duration(input);
    if (analysis->selection.inputs.count > 1 || !input->from_perf || quality->idle > 0 ||
        running == 0 || running >= duration * LITTLE_RUNNING)
        return;
    struct event_list events = events_list(analysis->profile, &analysis->query);
    ARRAY_PUSH(evidence->notes,
               evidence_text(evidence,
                             "The threads were mostly not running: %s of CPU time in %s. %s",
                             format_amount(running, UNIT_NANOSECONDS).text,
                             format_amount(duration, UNIT_NANOSECONDS).text,
                             events.count && ARRAY_LAST(events).derived
                                 ? "The event " EVENT_WALL " shows what they waited for."
                                 : "'ncflame record --off-cpu' shows what they wait for."));
    ARRAY_FREE(events);
}

/* The idle task has no intervals, so what is idle among those is threads of the program. */
static void note_idle_threads(struct evidence *evidence, const struct stack_quality *quality)
{
    if (quality->idle > 0)
        ARRAY_PUSH(evidence->notes,
                   evidence_text(
                       evidence,
                       "Threads that only wait, always in one place, are hidden: %s of the time. "
                       "--idle shows them, as does I in the browser.",
                       format_share(share_of(quality->idle, quality->total)).text));
}

void evidence_check_samples(struct evidence *evidence, const struct analysis *analysis,
                            const struct stack_quality *quality)
{
    check_throttling(evidence, &analysis->selection);
    if (analysis->selection.intervals)
        note_idle_threads(evidence, quality);
    else
        check_idle(evidence, quality, analysis->profile);
    check_counts(evidence, analysis);
    for (size_t i = 0; i < analysis->selection.inputs.count; i++)
        check_input(evidence, selection_input(&analysis->selection, i));
    check_events(evidence, analysis);
    check_warnings(evidence, &analysis->warnings);
    note_waiting(evidence, analysis, quality);
}
