/* BCC's profile, offcputime and their kin: frames from the leaf up, the process, then the value. */
#include "base/number.h"
#include "formats/bpf_frame.h"
#include "formats/format.h"
#include "formats/trace.h"

/* What the values are. Only the banner tells. */
struct measure {
    const char *banner;
    const char *event;
    const char *unit;
};

static const struct measure on_cpu = {"Sampling at ", "cpu", UNIT_SAMPLES};
static const struct measure off_cpu = {"Tracing off-CPU time (us)", "off-cpu", UNIT_MICROSECONDS};
static const struct measure blocked = {"Tracing blocked time (us)", "off-cpu", UNIT_MICROSECONDS};
static const struct measure calls = {" functions for \"", "calls", "calls"};
static const struct measure unstated = {NULL, "", UNIT_UNSTATED};

struct bcc {
    struct intake *intake;
    struct trace trace;
    const struct measure *measure; /* NULL until a banner or the first value */

    /* Of the current record. */
    size_t kernel_frames; /* as a divider shows */
    uint32_t thread;
    bool has_process;
    bool in_waker;
};

struct process {
    struct span name;
    int64_t pid;
};

static const struct measure *measure_of(struct span line)
{
    static const struct measure *const measures[] = {&on_cpu, &off_cpu, &blocked, &calls};
    if (!span_starts(line, "Sampling ") && !span_starts(line, "Tracing "))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        if (span_contains(line, measures[i]->banner))
            return measures[i];
    }
    return NULL;
}

/* Takes a final id in brackets, such as "(41)", off the name. */
static bool take_pid(struct process *process, const char *open, const char *close)
{
    struct span rest = process->name;
    struct span word = span_take_last_word(&rest);
    if (!span_drop_prefix(&word, open) || !span_drop_suffix(&word, close) ||
        !span_all(word, is_digit))
        return false;
    *process = (struct process){span_trim(rest), id_from(word)};
    return true;
}

/* "-   name (41)", or stackcount's "name [41]". */
static bool parse_process(struct span text, struct process *process)
{
    bool dashed = span_drop_prefix(&text, "- ");
    *process = (struct process){span_trim(text), NO_PID};
    return dashed ? take_pid(process, "(", ")") : take_pid(process, "[", "]");
}

static bool read_process(struct bcc *bcc, struct process process)
{
    bcc->has_process = true;
    bcc->thread = profile_thread(bcc->intake->profile, process.name, process.pid, NO_PID);
    return trace_push_process(&bcc->trace, process.name, process.pid, NO_PID);
}

/* offwaketime and wakeuptime name two processes, one at either end of the stack. */
static bool read_party(struct bcc *bcc, struct span text, bool waker)
{
    struct process process = {span_trim(text), NO_PID};
    take_pid(&process, "", "");
    if (bcc->trace.frames.count)
        return read_process(bcc, process);
    bcc->in_waker = waker;
    return trace_push(&bcc->trace, process.name, SPAN(""), KIND_WAKER);
}

static bool read_indented(struct bcc *bcc, struct span line)
{
    struct span text = span_trim(line);
    struct process process;
    if (span_is(text, "--") || span_is(text, "-")) {
        bcc->kernel_frames = bcc->trace.frames.count;
        return true;
    }
    if (span_starts(text, "-- ")) {
        bcc->in_waker = false;
        return trace_push(&bcc->trace, SPAN("--"), SPAN(""), KIND_WAKER);
    }
    if (parse_process(text, &process))
        return read_process(bcc, process);
    bool waker = span_drop_prefix(&text, "waker: ");
    if (waker || span_drop_prefix(&text, "target: "))
        return read_party(bcc, text, waker);
    struct bpf_frame frame = bpf_parse_frame(line);
    return trace_push(&bcc->trace, frame.name, frame.module,
                      bcc->in_waker ? KIND_WAKER : frame.kind);
}

/* The C version of offcputime once had no banner, but its own program tops every stack. */
static const struct measure *guess_measure(const struct bcc *bcc)
{
    struct span leaf = bcc->trace.frames.count ? trace_name(&bcc->trace, 0) : SPAN("");
    if (span_starts(leaf, "bpf_prog_") && span_ends(leaf, "_sched_switch"))
        return &off_cpu;
    return bcc->intake->options->weights_are_samples ? &on_cpu : &unstated;
}

/* Early versions of offcputime print the process like one more frame. */
static bool adopt_last_frame(struct bcc *bcc)
{
    struct buffer name = {0};
    buffer_set(&name, trace_name(&bcc->trace, bcc->trace.frames.count - 1));
    bcc->trace.frames.count--;
    bool ok = read_process(bcc, (struct process){buffer_span(&name), NO_PID});
    buffer_free(&name);
    return ok;
}

static void mark_kernel(struct bcc *bcc)
{
    struct trace *trace = &bcc->trace;
    size_t end = bcc->kernel_frames;
    for (size_t i = 0; i < trace->frames.count && !bcc->kernel_frames; i++) {
        if (trace->frames.items[i].zone == ZONE_USER && bpf_is_kernel_entry(trace_name(trace, i)))
            end = i + 1;
    }
    trace_mark_kernel(trace, 0, MIN(end, trace->frames.count));
}

static bool end_record(struct bcc *bcc, struct span digits)
{
    struct intake *intake = bcc->intake;
    if (!bcc->measure)
        bcc->measure = guess_measure(bcc);
    if (bcc->measure == &off_cpu && !bcc->has_process && bcc->trace.frames.count &&
        !adopt_last_frame(bcc))
        return false;
    mark_kernel(bcc);
    struct sample sample = plain_sample(0, trace_take(&bcc->trace, ROOT_STACK), 0, 0);
    if (!weight_from(intake, digits, &sample.weight) ||
        !intake_series(intake, span_of(bcc->measure->event), span_of(bcc->measure->unit),
                       &sample.series))
        return false;
    if (bcc->measure == &on_cpu)
        sample.count = (uint32_t)MIN(sample.weight, UINT32_MAX);
    sample.thread = bcc->has_process ? bcc->thread : NO_ID;
    bcc->kernel_frames = 0;
    bcc->has_process = bcc->in_waker = false;
    return intake_add(intake, sample);
}

static bool is_clock_part(char c)
{
    return is_digit(c) || c == ':';
}

/* What the tools, the terminal and their manuals put between records. */
static bool is_chatter(struct span text)
{
    return span_is(text, "^C") || span_is(text, "Detaching...") || span_is(text, "[...]") ||
           is_comment(text) || (text.length == 8 && span_all(text, is_clock_part));
}

static bool read_line(struct bcc *bcc, struct span line)
{
    struct span text = span_trim(line);
    if (text.length == 0)
        return true;
    if (is_weight_line(line))
        return end_record(bcc, text);
    if (is_blank(line.data[0]))
        return read_indented(bcc, line);
    const struct measure *measure = measure_of(text);
    if (measure)
        bcc->measure = measure;
    else if (span_drop_prefix(&text, "WARNING: "))
        profile_warn(bcc->intake->profile, WARNING_OTHER, "%s: BCC said: %.*s",
                     intake_input(bcc->intake)->name, SPAN_ARGS(span_head(text, 200)));
    else if (!is_chatter(text))
        return intake_skip(bcc->intake);
    return true;
}

static bool feed(void *reader, struct span lines)
{
    struct bcc *bcc = reader;
    for (struct span line; intake_next_line(bcc->intake, &lines, &line);) {
        if (!read_line(bcc, line))
            return false;
    }
    return true;
}

static bool finish(void *reader)
{
    struct bcc *bcc = reader;
    if (bcc->trace.frames.count || bcc->has_process)
        bcc->intake->cut = true;
    return true;
}

static void *open_reader(struct intake *intake)
{
    struct bcc *bcc = allocate(1, sizeof *bcc);
    bcc->intake = bcc->trace.intake = intake;
    return bcc;
}

static void close_reader(void *reader)
{
    struct bcc *bcc = reader;
    trace_free(&bcc->trace);
    free(bcc);
}

/* Indented JSON, YAML and source code have the same layout, but not such line ends. */
static bool could_be_frame(struct span line)
{
    size_t indent = indent_of(line);
    line = span_trim_end(line);
    return (indent == 2 || indent == 4) && !is_weight_line(line) &&
           !is_one_of(line.data[line.length - 1], ",:;[{=");
}

/* A banner alone proves nothing, as folded stacks may follow it. */
static enum likeness detect(struct span head)
{
    enum likeness likeness = LIKE_NOT;
    bool has_banner = false;
    bool after_process = false;
    size_t frames = 0;
    size_t indent = 0; /* of those frames */
    while (head.length) {
        struct span line = span_take_line(&head);
        struct process process;
        if (span_trim(line).length == 0)
            continue;
        if (is_weight_line(line) && (after_process || (frames && indent_of(line) == 2 * indent))) {
            if (after_process || frames > 1)
                return LIKE_SURELY;
            likeness = LIKE_PERHAPS;
        }
        has_banner = has_banner || measure_of(line);
        indent = indent_of(line);
        frames = could_be_frame(line) ? frames + 1 : 0;
        if (has_banner && frames)
            return LIKE_SURELY;
        after_process = indent && parse_process(span_trim(line), &process);
    }
    return likeness;
}

const struct format bcc_format = {
    .name = "bcc",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .close = close_reader,
};
