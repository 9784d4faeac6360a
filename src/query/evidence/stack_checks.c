#include "query/evidence/checks.h"

#include "model/symbol.h"
#include "query/evidence/symbol_advice.h"

/* The shares from which something is worth a warning. */
#define MUCH_UNKNOWN 0.05
#define MUCH_UNKNOWN_IN_MODULE 0.02
#define MUCH_CUT 0.01
#define MUCH_SHALLOW 0.25
#define MUCH_INTERPRETED 0.5

#define UNDER_MARK "of the weight is in stacks that lack their outer callers, under " TRUNCATED_NAME
#define LARGEST_COPY_OPTION "dwarf,65528"

enum {
    MOST_MODULES = 5
};

/* The module of a frame without a symbol. Folded stacks have it only in the name. */
static struct span nameless_module(const struct frames *frames, uint32_t frame)
{
    struct span name = frames_name(frames, frame);
    if (frames_at(frames, frame)->module != NO_ID)
        return frames_module(frames, frame);
    bool bracketed = span_drop_prefix(&name, "[") && span_drop_suffix(&name, "]");
    return bracketed && !span_starts(name, "unknown") ? name : SPAN("");
}

static void add_unknown_module(struct evidence *evidence, const struct analysis *analysis,
                               const struct stack_quality *quality, struct span module,
                               double share)
{
    struct symbol_advice advice = symbol_advice_for(evidence, analysis, quality, module);
    struct diagnostic diagnostic = {
        .kind = "unknown-symbols",
        .brief = "unknown symbols",
        .finding = module.length
                       ? evidence_text(evidence, "of the weight is under unknown symbols in %.*s",
                                       SPAN_ARGS(module))
                       : "of the weight is under unknown symbols in no known module",
        .cause = advice.cause,
        .remedy = advice.remedy,
        .packaged_path = advice.packaged_path,
        .then = advice.then,
        .share = share,
        .harm = 1,
    };
    evidence_add_share(evidence, diagnostic);
}

static void check_symbols(struct evidence *evidence, const struct stack_quality *quality,
                          const struct analysis *analysis)
{
    const struct frames *frames = &analysis->profile->frames;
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
        add_unknown_module(evidence, analysis, quality, strings_text(&modules, worst),
                           shares[worst]);
        shares[worst] = 0;
    }
    free(shares);
    strings_free(&modules);
}

static void explain_stack_copy(struct diagnostic *diagnostic, struct evidence *evidence,
                               uint64_t copy_size)
{
    diagnostic->cause =
        evidence_text(evidence, "DWARF unwinding sees only the top of the stack, here %s bytes.",
                      format_count(copy_size).text);
    diagnostic->remedy = copy_size >= LARGEST_STACK_COPY
                             ? "perf copies no more; record with --call-graph fp, which "
                               "needs a build with frame pointers"
                             : "record with --call-graph " LARGEST_COPY_OPTION;
}

/* For stacks that came with the mark, so that only their source knows why. */
static void explain_marks(struct diagnostic *diagnostic, const struct profiler *profiler)
{
    diagnostic->remedy = profiler->deeper_stacks;
    if (!diagnostic->remedy) {
        diagnostic->finding = UNDER_MARK;
        diagnostic->cause = "They came marked so, and this file does not say why.";
        diagnostic->remedy = "ncflame info on the recording that it was made from tells the cause";
    }
}

static void explain_depth_limit(struct diagnostic *diagnostic, struct evidence *evidence,
                                uint32_t limit, bool is_text)
{
    uint32_t enough = (limit | 1) * 8 + 7;
    diagnostic->finding = evidence_text(evidence, "%s of %u frames", diagnostic->finding, limit);
    diagnostic->remedy = evidence_text(
        evidence, "sudo sysctl kernel.perf_event_max_stack=%u, and record again", enough);
    if (is_text)
        diagnostic->remedy = evidence_text(
            evidence, "%s; then open the recording itself, or give perf script --max-stack %u",
            diagnostic->remedy, enough);
}

static void check_cuts(struct evidence *evidence, const struct stack_quality *quality,
                       const struct analysis *analysis)
{
    if (evidence->truncated_share < MUCH_CUT)
        return;
    struct diagnostic diagnostic = {
        .kind = "cut-stacks",
        .brief = "cut stacks",
        .finding = "of the weight is in stacks that were cut at the depth limit",
        .cause =
            "The recorder keeps only the innermost frames, so these stacks lack their callers.",
        .share = evidence->truncated_share,
        .harm = 2,
    };
    const struct recording *recording = &analysis->selection.recording;
    if (recording->stacks.lost > recording->stacks.outgrown) {
        struct symbol_advice advice = unwind_advice_for(evidence, &analysis->selection, quality);
        diagnostic.finding = UNDER_MARK;
        diagnostic.cause = advice.cause;
        diagnostic.remedy = advice.remedy;
    } else if (recording->stacks.outgrown) {
        diagnostic.finding = UNDER_MARK;
        explain_stack_copy(&diagnostic, evidence, recording->stacks.copy_size);
    } else if (quality->depth_limit && quality->outgrown * 2 <= quality->cut) {
        explain_depth_limit(&diagnostic, evidence, quality->depth_limit,
                            recording->stacks.names == NAMES_CONVERTED);
    } else if (quality->outgrown > 0) {
        explain_stack_copy(&diagnostic, evidence, recording->stacks.copy_size);
    } else {
        explain_marks(&diagnostic, recording_profiler(recording));
    }
    evidence_add_share(evidence, diagnostic);
}

static void check_interpreter(struct evidence *evidence, const struct stack_quality *quality,
                              const struct recording *recording)
{
    double share = share_of(quality->interpreted, quality->total - quality->idle);
    if (share >= (recording_reads_python(recording) ? MUCH_UNKNOWN : MUCH_INTERPRETED))
        evidence_add_share(
            evidence,
            (struct diagnostic){
                .kind = "interpreter",
                .brief = "in Python's interpreter",
                .finding =
                    "of the weight is under Python's interpreter, with no Python function named",
                .cause = "A native stack has the interpreter's functions, not those that it runs.",
                .remedy = runtime_map_remedy(RUNTIME_PYTHON, recording),
                .share = share,
                .harm = 0.1,
            });
}

static void check_callers(struct evidence *evidence, const struct stack_quality *quality,
                          const struct recording *recording)
{
    bool text_omits = recording->stacks.callers == CALLERS_LEFT_OUT;
    bool has_copies = recording->stacks.copy_size > 0;
    if (quality->stackless > 0)
        evidence_add_share(
            evidence,
            (struct diagnostic){
                .kind = "no-call-graphs",
                .brief = "without call graphs",
                .finding = "of the weight has no call graph, so no callers are known",
                .cause = text_omits
                             ? "It was recorded with call graphs, but the text leaves them out."
                             : "It was recorded without -g.",
                .remedy = text_omits
                              ? "open the recording itself, or run perf script without -G and -F"
                              : "ncflame record PROGRAM, or perf record --call-graph dwarf PROGRAM",
                .share = share_of(quality->stackless, quality->total),
                .harm = 3,
            });
    double shallow = share_of(quality->shallow, quality->total - quality->idle);
    if (shallow >= MUCH_SHALLOW)
        evidence_add_share(
            evidence,
            (struct diagnostic){
                .kind = "one-frame-stacks",
                .brief = "one-frame stacks",
                .finding = "of the weight is in one-frame stacks, which lack their callers",
                .cause = has_copies ? "The copies of the stacks were not unwound."
                                    : "The code was probably built without frame pointers.",
                .remedy = has_copies ? "open the recording itself, where the programs' files are"
                                     : "ncflame record, or perf record --call-graph dwarf; "
                                       "neither needs a rebuild",
                .share = shallow,
                .harm = 1.5,
            });
}

void evidence_check_stacks(struct evidence *evidence, const struct analysis *analysis,
                           const struct stack_quality *quality)
{
    const struct recording *recording = &analysis->selection.recording;
    check_symbols(evidence, quality, analysis);
    check_cuts(evidence, quality, analysis);
    check_interpreter(evidence, quality, recording);
    check_callers(evidence, quality, recording);
}
