#include "query/evidence/checks.h"

#include <inttypes.h>

#include "model/symbol.h"
#include "query/events.h"

/* The shares from which something is worth a warning. */
#define MUCH_LOST 0.001
#define MUCH_IDLE 0.25
#define MUCH_UNSAMPLED 0.05

/* Of the duration. */
#define LITTLE_RUNNING 0.5

enum {
    FEW_SAMPLES = 100
};

/* To follow "record". */
static const char *lower_rate(const struct recording *recording)
{
    if (recording->sampling.frequency > 999)
        return "at a lower rate, such as -F 999";
    if (recording->sampling.frequency > 99)
        return "at a lower rate, such as -F 99";
    return recording->sampling.period ? "with a larger -c" : "at a lower rate";
}

/* Empty where the rate is high already, or where it follows from a count of events. */
static const char *or_faster(struct evidence *evidence, const struct recording *recording)
{
    if (recording->sampling.period || recording->sampling.frequency >= 999 / 2)
        return "";
    return evidence_text(evidence, ", or %s", recording_profiler(recording)->faster);
}

static void check_throttling(struct evidence *evidence, const struct recording *recording)
{
    uint64_t pauses = recording->losses.throttles;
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
                .remedy = evidence_text(evidence, "record %s", lower_rate(recording)),
                .share = NO_SHARE,
                .harm = 0.12,
            });
}

static void check_idle(struct evidence *evidence, const struct stack_quality *quality,
                       const struct selection *selection)
{
    bool of_script = selection->profile->frames.all_flags & FRAME_IDLE_SCRIPT;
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
                .remedy = evidence_text(evidence, "%srecord %s",
                                        selection->hides_idle ? "" : "ncflame --no-idle, or ",
                                        of_script ? "under more load" : "one process with -p PID"),
                .share = share_of(quality->idle, quality->total),
                .harm = 0.05,
            });
}

/* What the inputs say of the records that they lost. */
struct loss {
    double lost;
    double kept;
    bool counts_samples; /* as kept, for want of a count of all records */
    bool has_switches;
    const struct recording *worst;
};

static struct loss loss_of(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    struct loss loss = {0};
    for (size_t i = 0; i < analysis->selection.inputs.count; i++) {
        const struct recording *run = &selection_input(&analysis->selection, i)->recording;
        loss.lost += (double)run->losses.records;
        loss.kept += (double)run->losses.kept;
        loss.counts_samples |= run->losses.kept == 0;
        if (!loss.worst || run->losses.records > loss.worst->losses.records)
            loss.worst = run;
    }
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        if (!query_uses_input(&analysis->query, profile, series->input))
            continue;
        loss.has_switches |= series->state != STATE_NONE;
        if (!series->state && profile->inputs.items[series->input].recording.losses.kept == 0)
            loss.kept += (double)series->samples;
    }
    return loss;
}

static const char *loss_remedy(struct evidence *evidence, struct loss loss)
{
    const char *buffer = loss.worst->sampling.has_chosen_buffer
                             ? NULL
                             : recording_profiler(loss.worst)->larger_buffer;
    return evidence_text(evidence, "record %s%s%s%s",
                         loss.has_switches ? "fewer threads" : lower_rate(loss.worst),
                         loss.worst->stacks.copy_size ? ", or with --call-graph fp" : "",
                         buffer ? ", or " : "", buffer ? buffer : "");
}

static void check_losses(struct evidence *evidence, const struct analysis *analysis)
{
    struct loss loss = loss_of(analysis);
    double share = share_of(loss.lost, loss.lost + loss.kept);
    if (!loss.worst || share < MUCH_LOST)
        return;
    struct number records = format_counted((uint64_t)loss.lost, "record");
    struct diagnostic diagnostic = {
        .kind = "lost-samples",
        .brief = "records lost",
        .cause =
            evidence_text(evidence,
                          "The recorder could not keep up, most likely at the busiest moments. "
                          "Lost records are of every kind: samples, %smappings and others.",
                          loss.has_switches ? "context switches, " : ""),
        .remedy = loss_remedy(evidence, loss),
        .share = share,
        .harm = 2,
    };
    if (!loss.counts_samples) {
        diagnostic.finding = evidence_text(evidence, "of the records were lost (%s)",
                                           format_count((uint64_t)loss.lost).text);
        evidence_add_share(evidence, diagnostic);
        return;
    }
    /* Among context switches the samples are too few for that bound to say anything. */
    if (loss.has_switches) {
        diagnostic.finding =
            evidence_text(evidence, "Lost %s; their share is not known", records.text);
        diagnostic.share = NO_SHARE;
        diagnostic.harm = 0.5;
    } else {
        diagnostic.finding = evidence_text(evidence, "Up to %s of the samples were lost (%s)",
                                           format_share(share).text, records.text);
        diagnostic.harm *= share;
    }
    ARRAY_PUSH(evidence->diagnostics, diagnostic);
}

static void check_count(struct evidence *evidence, const struct analysis *analysis)
{
    uint64_t samples = analysis->ledger.whole.side[SIDE_MAIN].samples;
    if (analysis->comparison)
        samples = MIN(samples, analysis->ledger.whole.side[SIDE_BASE].samples);
    if (!analysis->scale.counted || analysis->selection.intervals ||
        analysis->selection.block_event || samples >= FEW_SAMPLES)
        return;
    struct diagnostic few = {
        .kind = "few-samples",
        .brief = "few samples",
        .finding = evidence_text(
            evidence, "Few samples: with only %" PRIu64 ", a share can be off by 10 points or more",
            samples),
        .cause = "The recording is short or slow, or the program was mostly waiting.",
        .remedy = evidence_text(evidence, "record for longer%s",
                                or_faster(evidence, &analysis->selection.recording)),
        .share = NO_SHARE,
        .harm = 0.1,
    };
    ARRAY_PUSH(evidence->diagnostics, few);
}

static void check_ending(struct evidence *evidence, const struct input *input)
{
    if (!recording_has_failed(&input->recording))
        return;
    struct buffer ending = {0};
    recording_append_ending(&ending, &input->recording);
    struct diagnostic failed = {
        .kind = "failed-command",
        .brief = "the command failed",
        .finding =
            evidence_text(evidence, "The command of %s %s", input->name, buffer_string(&ending)),
        .cause = "It may have done only a part of its work.",
        .remedy = "make it succeed, and record again",
        .share = NO_SHARE,
        .harm = 4,
    };
    ARRAY_PUSH(evidence->diagnostics, failed);
    buffer_free(&ending);
}

static void check_input(struct evidence *evidence, const struct input *input)
{
    evidence->skipped_lines += input->recording.text.skipped;
    if (input->recording.text.skipped == 0)
        return;
    struct number count = format_counted(input->recording.text.skipped, "line");
    double share =
        share_of((double)input->recording.text.skipped, (double)input->recording.text.lines);
    struct diagnostic skipped = {
        .kind = "skipped-lines",
        .brief = evidence_text(evidence, "%s skipped", count.text),
        .finding = evidence_text(evidence, "Skipped %s of %s (%s), the first at line %" PRIu64,
                                 count.text, input->name, format_share(share).text,
                                 input->recording.text.first_skipped),
        .cause = "Other text got into the file, or it is in another format.",
        .remedy = evidence_text(evidence,
                                "ncflame info --strict stops at the first; it was read as %s, and "
                                "--format names another",
                                input->format),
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
    events_append_others(&others, &events, analysis->selection.event);
    double all = 0;
    double hidden = 0;
    const char *example = NULL;
    for (size_t i = events.count; i-- > 0;) {
        bool other = !events_include(analysis->selection.event, events.items[i].name);
        all += (double)events.items[i].samples;
        hidden += other ? (double)events.items[i].samples : 0;
        example = other ? events.items[i].name : example;
    }
    /* Formats that measure each sample in several ways leave no samples out. */
    if (example && recording_profiler(&analysis->selection.recording)->samples_events_apart &&
        !analysis->selection.intervals && !analysis->query.events)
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

static const char *remedy_for_cut(const struct profile *profile, struct warning warning)
{
    if (span_contains(span_of(warning.text), "loading was stopped"))
        return "open it again, and let it load";
    if (warning.input != NO_ID && profile->inputs.items[warning.input].recording.modified == 0)
        return "run the command that wrote it again, and let it finish";
    return "copy the file again, or record again and let the recorder finish";
}

/* What loading and choosing had to say, apart from skipped lines, which have their own entry. */
static void check_warnings(struct evidence *evidence, const struct analysis *analysis)
{
    const struct warnings *warnings = &analysis->warnings;
    for (size_t i = 0; i < warnings->list.count; i++) {
        struct warning warning = warnings->list.items[i];
        bool partial = warning.kind == WARNING_INCOMPLETE;
        struct diagnostic diagnostic = {
            .kind = partial ? "incomplete" : "warning",
            .brief = partial ? "incomplete" : "1 warning",
            .finding = warning.text,
            .cause = partial ? "The input ended early, or loading was stopped." : NULL,
            .remedy = partial ? remedy_for_cut(analysis->profile, warning) : NULL,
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
    struct cost whole = analysis->ledger.whole.side[SIDE_MAIN];
    if (analysis->selection.quantity == QUANTITY_CPU_TIME)
        return (double)whole.weight * analysis->scale.of_sample *
               (double)unit_nanoseconds(analysis->selection.unit);
    return analysis->selection.quantity == QUANTITY_CYCLES
               ? share_of((double)whole.samples * 1e9, (double)input->recording.sampling.frequency)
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
    if (analysis->selection.inputs.count > 1 ||
        !recording_profiler(&input->recording)->samples_only_running || quality->idle > 0 ||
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
                   evidence_text(evidence,
                                 "Threads that only wait for work are hidden: %s of the time. "
                                 "--idle shows them, as does I in the browser.",
                                 format_share(share_of(quality->idle, quality->total)).text));
}

/* Where else unsampled time may be, as the start of a list. */
static const char *out_of_reach(const struct recording *recording)
{
    if (recording->profiler == PROFILER_STOPS)
        return "in stretches between system calls that are over before a stop arrives, or ";
    return recording->sampling.is_user_only && !recording_profiler(recording)->method
               ? "in the kernel, which only root may sample here, or "
               : "";
}

static void note_method(struct evidence *evidence, const struct analysis *analysis)
{
    const struct recording *recording = &analysis->selection.recording;
    const struct function *unsampled = functions_find(
        &analysis->functions, frames_find_text(analysis_frames(analysis), SPAN(UNSAMPLED_NAME)));
    double share = unsampled ? analysis_share(analysis, unsampled->self) : 0;
    if (recording_profiler(recording)->method)
        ARRAY_PUSH(evidence->notes, recording_profiler(recording)->method);
    if (share < MUCH_UNSAMPLED)
        return;
    ARRAY_PUSH(
        evidence->notes,
        evidence_text(evidence,
                      "%s of the CPU time is " UNSAMPLED_NAME
                      ": the kernel counted it, but no sample saw it. It may be %sin "
                      "threads that ran for less than a sampling period, of which a higher -F "
                      "shows more; or a "
                      "virtual machine's timer missed beats.",
                      format_share(share).text, out_of_reach(recording)));
}

void evidence_check_samples(struct evidence *evidence, const struct analysis *analysis,
                            const struct stack_quality *quality)
{
    check_throttling(evidence, &analysis->selection.recording);
    if (!analysis->selection.intervals)
        check_idle(evidence, quality, &analysis->selection);
    else if (analysis->selection.hides_idle)
        note_idle_threads(evidence, quality);
    check_losses(evidence, analysis);
    check_count(evidence, analysis);
    for (size_t i = 0; i < analysis->selection.inputs.count; i++) {
        check_ending(evidence, selection_input(&analysis->selection, i));
        check_input(evidence, selection_input(&analysis->selection, i));
    }
    check_events(evidence, analysis);
    check_warnings(evidence, analysis);
    note_method(evidence, analysis);
    note_waiting(evidence, analysis, quality);
}
