#include "query/evidence.h"

#include <inttypes.h>

#include "model/symbol.h"
#include "query/events.h"
#include "query/symbol_advice.h"
#include "symbols/package.h"

/* The shares from which something is worth a warning. */
#define MUCH_UNKNOWN 0.05
#define MUCH_UNKNOWN_IN_MODULE 0.02
#define MUCH_CUT 0.01
#define MUCH_SHALLOW 0.25
#define MUCH_LOST 0.001
#define MUCH_IDLE 0.25
#define MUCH_INTERPRETED 0.5

/* Of the duration. */
#define LITTLE_RUNNING 0.5

#define DWARF_REMEDY "ncflame record, or perf record --call-graph dwarf,65528"

enum {
    FEW_SAMPLES = 100,
    MOST_MODULES = 5,
};

static const char *text(struct evidence *evidence, const char *format, ...) PRINTF_LIKE(2, 3);

static const char *text(struct evidence *evidence, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *kept = arena_vprintf(&evidence->texts, format, arguments);
    va_end(arguments);
    return kept;
}

/* Completes and adds a diagnostic whose brief and finding are to follow its share. */
static void add_share(struct evidence *evidence, struct diagnostic diagnostic)
{
    diagnostic.brief =
        text(evidence, "%s %s", format_brief_share(diagnostic.share).text, diagnostic.brief);
    diagnostic.finding =
        text(evidence, "%s %s", format_share(diagnostic.share).text, diagnostic.finding);
    diagnostic.harm *= diagnostic.share;
    ARRAY_PUSH(evidence->diagnostics, diagnostic);
}

/* The module of a frame without a symbol. Folded stacks have it only in the name. */
static struct span nameless_module(const struct frames *frames, uint32_t frame)
{
    struct span name = frames_name(frames, frame);
    if (frames_at(frames, frame)->module != NO_ID)
        return frames_module(frames, frame);
    bool bracketed = span_drop_prefix(&name, "[") && span_drop_suffix(&name, "]");
    return bracketed && !span_starts(name, "unknown") ? name : SPAN("");
}

static void add_unknown_module(struct evidence *evidence, const struct selection *selection,
                               struct span module, double share)
{
    struct symbol_advice advice = symbol_advice_for(selection, module);
    struct diagnostic diagnostic = {
        .kind = "unknown-symbols",
        .brief = "unknown symbols",
        .finding = module.length ? text(evidence, "of the weight is under unknown symbols in %.*s",
                                        SPAN_ARGS(module))
                                 : "of the weight is under unknown symbols in no known module",
        .cause = advice.cause,
        .remedy = advice.remedy,
        .packaged_path = advice.packaged_path,
        .share = share,
        .harm = 1,
    };
    add_share(evidence, diagnostic);
}

static void check_symbols(struct evidence *evidence, const struct stack_quality *quality,
                          const struct selection *selection)
{
    const struct frames *frames = &selection->profile->frames;
    struct strings modules = {0};
    double *shares = allocate(frames_count(frames), sizeof *shares);
    double all = 0;
    for (uint32_t frame = 0; frame < frames_count(frames); frame++) {
        double share = share_of(quality->obscured[frame], quality->total);
        if (share > 0)
            shares[strings_intern(&modules, nameless_module(frames, frame))] += share;
        all += share;
    }
    uint32_t most = all >= MUCH_UNKNOWN ? MIN(strings_count(&modules), MOST_MODULES) : 0;
    for (uint32_t count = 0; count < most; count++) {
        uint32_t worst = 0;
        for (uint32_t id = 0; id < strings_count(&modules); id++)
            worst = shares[id] > shares[worst] ? id : worst;
        if (count > 0 && shares[worst] < MUCH_UNKNOWN_IN_MODULE)
            break;
        add_unknown_module(evidence, selection, strings_text(&modules, worst), shares[worst]);
        shares[worst] = 0;
    }
    free(shares);
    strings_free(&modules);
}

/* The inputs' counts of cut stacks, added up. */
static struct unwinding unwinding_of(const struct selection *selection)
{
    struct unwinding sum = {0};
    for (size_t i = 0; i < selection->inputs.count; i++) {
        struct unwinding own = selection_input(selection, i)->unwinding;
        sum.outgrown += own.outgrown;
        sum.lost += own.lost;
        sum.copy_size = own.outgrown ? own.copy_size : sum.copy_size;
    }
    return sum;
}

static void explain_unwinding(struct diagnostic *diagnostic, struct evidence *evidence,
                              struct unwinding unwinding)
{
    diagnostic->finding =
        "of the weight is in stacks that lack their outer callers, under " TRUNCATED_NAME;
    if (unwinding.lost > unwinding.outgrown) {
        diagnostic->cause = "Unwinding met code that has neither unwind tables nor frame pointers, "
                            "or whose file is missing.";
        diagnostic->remedy =
            "give --symfs for missing files; for Java, record java -XX:+PreserveFramePointer";
        return;
    }
    diagnostic->cause =
        text(evidence, "DWARF unwinding sees only the top of the stack, here %s bytes.",
             format_count(unwinding.copy_size).text);
    diagnostic->remedy = unwinding.copy_size < LARGEST_STACK_COPY
                             ? DWARF_REMEDY
                             : "perf copies no more; build with -fno-omit-frame-pointer, and "
                               "record with --call-graph fp";
}

static void explain_depth_limit(struct diagnostic *diagnostic, struct evidence *evidence,
                                uint32_t limit, bool is_text)
{
    uint32_t enough = (limit | 1) * 8 + 7;
    diagnostic->finding = text(evidence, "%s of %u frames", diagnostic->finding, limit);
    diagnostic->remedy =
        text(evidence, "sudo sysctl kernel.perf_event_max_stack=%u, and record again", enough);
    if (is_text)
        diagnostic->remedy =
            text(evidence, "%s; then open perf.data itself, or give perf script --max-stack %u",
                 diagnostic->remedy, enough);
}

static void check_cuts(struct evidence *evidence, const struct stack_quality *quality,
                       const struct selection *selection)
{
    if (evidence->truncated_share < MUCH_CUT)
        return;
    struct diagnostic diagnostic = {
        .kind = "cut-stacks",
        .brief = "cut stacks",
        .finding = "of the weight is in stacks that were cut at the depth limit",
        .cause =
            "The recorder keeps only the innermost frames, so these stacks lack their callers.",
        .remedy =
            "java -XX:FlightRecorderOptions:stackdepth=2048, and jfr print --stack-depth 2048",
        .share = evidence->truncated_share,
        .harm = 2,
    };
    struct unwinding unwinding = unwinding_of(selection);
    if (unwinding.outgrown || unwinding.lost) {
        explain_unwinding(&diagnostic, evidence, unwinding);
    } else if (quality->depth_limit && quality->outgrown * 2 <= quality->cut) {
        explain_depth_limit(&diagnostic, evidence, quality->depth_limit,
                            selection_input(selection, 0)->lines > 0);
    } else if (selection_from_perf(selection)) {
        diagnostic.cause = "DWARF unwinding sees only the top of the stack, 8 KB by default.";
        diagnostic.remedy = DWARF_REMEDY;
    }
    add_share(evidence, diagnostic);
}

static void check_interpreter(struct evidence *evidence, const struct stack_quality *quality)
{
    double share = share_of(quality->interpreted, quality->total - quality->idle);
    if (share >= MUCH_INTERPRETED)
        add_share(
            evidence,
            (struct diagnostic){
                .kind = "interpreter",
                .brief = "in Python's interpreter",
                .finding =
                    "of the weight is under Python's interpreter, with no Python function named",
                .cause = "perf sees the interpreter's own functions, and not those that it runs.",
                .remedy = PYTHON_REMEDY,
                .share = share,
                .harm = 0.1,
            });
}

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
                .finding = text(
                    evidence, "The kernel paused the sampling %s, so busy moments weigh too little",
                    format_counted(pauses, "time").text),
                .cause = "Samples came faster than kernel.perf_event_max_sample_rate allows.",
                .remedy = "record at a lower rate, such as -F 999, or with a larger -c",
                .share = NO_SHARE,
                .harm = 0.12,
            });
}

static void check_stacks(struct evidence *evidence, const struct stack_quality *quality)
{
    if (quality->stackless > 0)
        add_share(evidence,
                  (struct diagnostic){
                      .kind = "no-call-graphs",
                      .brief = "without call graphs",
                      .finding = "of the weight has no call graph, so no callers are known",
                      .cause = "It was recorded without -g.",
                      .remedy = "ncflame record PROGRAM, or perf record --call-graph dwarf PROGRAM",
                      .share = share_of(quality->stackless, quality->total),
                      .harm = 3,
                  });
    double shallow = share_of(quality->shallow, quality->total - quality->idle);
    if (shallow >= MUCH_SHALLOW)
        add_share(
            evidence,
            (struct diagnostic){
                .kind = "one-frame-stacks",
                .brief = "one-frame stacks",
                .finding = "of the weight is in one-frame stacks, which lack their callers",
                .cause = "The code was probably built without frame pointers.",
                .remedy =
                    "ncflame record, or perf record --call-graph dwarf; neither needs a rebuild",
                .share = shallow,
                .harm = 1.5,
            });
}

static void check_idle(struct evidence *evidence, const struct stack_quality *quality,
                       const struct profile *profile)
{
    bool of_script = frames_find_text(&profile->frames, SPAN(IDLE_NAME)) != NO_ID;
    if (share_of(quality->idle, quality->total) >= MUCH_IDLE)
        add_share(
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
        add_share(
            evidence,
            (struct diagnostic){
                .kind = "lost-samples",
                .brief = "samples lost",
                .finding = text(evidence, "of the samples were lost (%s)",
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
        .finding = text(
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
        .brief = text(evidence, "%s skipped", count.text),
        .finding = text(evidence, "Skipped %s of %s (%s), the first at line %" PRIu64, count.text,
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
        add_share(
            evidence,
            (struct diagnostic){
                .kind = "other-events",
                .brief = "in other events",
                .finding = text(evidence, "of the samples belong to other events: %s",
                                buffer_string(&others)),
                .cause = "Several events were recorded, and one is shown.",
                .remedy = text(evidence, "ncflame --event %s, or --event A,B to add them", example),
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
               text(evidence, "The threads were mostly not running: %s of CPU time in %s. %s",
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
                   text(evidence,
                        "Threads that only wait, always in one place, are hidden: %s of the time. "
                        "--idle shows them, as does I in the browser.",
                        format_share(share_of(quality->idle, quality->total)).text));
}

static int compare_harm(const void *left, const void *right)
{
    const struct diagnostic *a = left;
    const struct diagnostic *b = right;
    int order = COMPARE(b->harm, a->harm);
    return order ? order : strcmp(a->finding, b->finding);
}

void evidence_build_with(struct evidence *evidence, const struct analysis *analysis,
                         struct stack_quality *quality)
{
    stack_quality_measure(quality, analysis);
    *evidence = (struct evidence){
        .unknown_share = share_of(quality->unknown, quality->total),
        .truncated_share = quality->knows_cuts ? share_of(quality->cut, quality->total) : NO_SHARE,
    };
    check_symbols(evidence, quality, &analysis->selection);
    check_cuts(evidence, quality, &analysis->selection);
    check_interpreter(evidence, quality);
    check_throttling(evidence, &analysis->selection);
    check_stacks(evidence, quality);
    if (analysis->selection.intervals)
        note_idle_threads(evidence, quality);
    else
        check_idle(evidence, quality, analysis->profile);
    check_counts(evidence, analysis);
    for (size_t i = 0; i < analysis->selection.inputs.count; i++)
        check_input(evidence, selection_input(&analysis->selection, i));

    check_events(evidence, analysis);
    check_warnings(evidence, &analysis->warnings);
    ARRAY_SORT(evidence->diagnostics, compare_harm);
    note_waiting(evidence, analysis, quality);
}

void evidence_name_packages(struct evidence *evidence)
{
    struct buffer command = {0};
    for (size_t i = 0; i < evidence->diagnostics.count; i++) {
        struct diagnostic *diagnostic = &evidence->diagnostics.items[i];
        command.length = 0;
        if (diagnostic->packaged_path &&
            package_append_install(&command, span_of(diagnostic->packaged_path)))
            diagnostic->remedy =
                text(evidence, "%s; then open perf.data again", buffer_string(&command));
        diagnostic->packaged_path = NULL;
    }
    buffer_free(&command);
}

void evidence_build(struct evidence *evidence, const struct analysis *analysis)
{
    struct stack_quality quality = {0};
    evidence_build_with(evidence, analysis, &quality);
    evidence_name_packages(evidence);
    stack_quality_free(&quality);
}

void evidence_free(struct evidence *evidence)
{
    ARRAY_FREE(evidence->diagnostics);
    ARRAY_FREE(evidence->notes);
    arena_free(&evidence->texts);
}

const struct diagnostic *evidence_worst(const struct evidence *evidence,
                                        const struct analysis *analysis)
{
    for (size_t i = 0; i < evidence->diagnostics.count; i++) {
        const struct diagnostic *diagnostic = &evidence->diagnostics.items[i];
        if (strcmp(diagnostic->kind, "idle") != 0 || !analysis->selection.hides_idle)
            return diagnostic;
    }
    return NULL;
}

void evidence_append_worst(struct buffer *out, const struct analysis *analysis, const char *lead)
{
    struct evidence evidence;
    struct stack_quality quality = {0};
    evidence_build_with(&evidence, analysis, &quality);
    const struct diagnostic *worst = evidence_worst(&evidence, analysis);
    if (worst)
        buffer_printf(out, "%s%s", lead, worst->finding);
    if (worst && evidence.diagnostics.count > 1)
        buffer_printf(out, " (and %zu more)", evidence.diagnostics.count - 1);
    stack_quality_free(&quality);
    evidence_free(&evidence);
}
