/* BCC's profile, offcputime and their kin: frames from the leaf up, the process, then the value. */
#include "base/number.h"
#include "formats/bpf_frame.h"
#include "formats/format.h"
#include "formats/stack_builder.h"

/* What the values are. Only the banner tells. */
struct measure {
    const char *banner;
    const char *event;
    const char *unit;
    enum quantity quantity;
};

static const struct measure on_cpu = {"Sampling at ", "cpu", UNIT_SAMPLES, QUANTITY_CPU_TIME};
static const struct measure off_cpu = {"Tracing off-CPU time (us)", "off-cpu", UNIT_MICROSECONDS,
                                       QUANTITY_WAITING};
static const struct measure blocked = {"Tracing blocked time (us)", "off-cpu", UNIT_MICROSECONDS,
                                       QUANTITY_WAITING};
static const struct measure calls = {" functions for \"", "calls", "calls", QUANTITY_COUNT};
static const struct measure unstated = {NULL, "", UNIT_UNSTATED, QUANTITY_UNKNOWN};

struct bcc {
    struct reader_context *context;
    struct stack_builder stack;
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
    *process = (struct process){span_trim(rest), thread_parse_id(word)};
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
    bcc->thread = reader_thread(bcc->context, process.name, process.pid, NO_PID);
    return stack_builder_push_process(&bcc->stack, process.name, process.pid, NO_PID);
}

/* offwaketime and wakeuptime name two processes, one at either end of the stack. */
static bool read_party(struct bcc *bcc, struct span text, bool waker)
{
    struct process process = {span_trim(text), NO_PID};
    take_pid(&process, "", "");
    if (bcc->stack.frames.count)
        return read_process(bcc, process);
    bcc->in_waker = waker;
    return stack_builder_push(&bcc->stack, process.name, SPAN(""), KIND_WAKER);
}

static bool read_indented(struct bcc *bcc, struct span line)
{
    struct span text = span_trim(line);
    struct process process;
    if (span_is(text, "--") || span_is(text, "-")) {
        bcc->kernel_frames = bcc->stack.frames.count;
        return true;
    }
    if (span_starts(text, "-- ")) {
        bcc->in_waker = false;
        return stack_builder_push(&bcc->stack, SPAN("--"), SPAN(""), KIND_WAKER);
    }
    if (parse_process(text, &process))
        return read_process(bcc, process);
    bool waker = span_drop_prefix(&text, "waker: ");
    if (waker || span_drop_prefix(&text, "target: "))
        return read_party(bcc, text, waker);
    struct bpf_frame frame = bpf_parse_frame(line);
    return stack_builder_push(&bcc->stack, frame.name, frame.module,
                              bcc->in_waker ? KIND_WAKER : frame.kind);
}

/* The C version of offcputime once had no banner, but its own program tops every stack. */
static const struct measure *guess_measure(const struct bcc *bcc)
{
    struct span leaf = bcc->stack.frames.count ? stack_builder_name(&bcc->stack, 0) : SPAN("");
    if (span_starts(leaf, "bpf_prog_") && span_ends(leaf, "_sched_switch"))
        return &off_cpu;
    return bcc->context->options->weights_are_samples ? &on_cpu : &unstated;
}

/* Early versions of offcputime print the process like one more frame. */
static bool adopt_last_frame(struct bcc *bcc)
{
    struct buffer name = {0};
    buffer_set(&name, stack_builder_name(&bcc->stack, bcc->stack.frames.count - 1));
    bcc->stack.frames.count--;
    bool ok = read_process(bcc, (struct process){buffer_span(&name), NO_PID});
    buffer_free(&name);
    return ok;
}

static void mark_kernel(struct bcc *bcc)
{
    struct stack_builder *builder = &bcc->stack;
    size_t end = bcc->kernel_frames;
    for (size_t i = 0; i < builder->frames.count && !bcc->kernel_frames; i++) {
        if (builder->frames.items[i].part == PART_USER &&
            bpf_is_kernel_entry(stack_builder_name(builder, i)))
            end = i + 1;
    }
    stack_builder_mark_kernel(builder, 0, MIN(end, builder->frames.count));
}

static bool end_record(struct bcc *bcc, struct span digits)
{
    struct reader_context *context = bcc->context;
    if (!bcc->measure)
        bcc->measure = guess_measure(bcc);
    if (bcc->measure == &off_cpu && !bcc->has_process && bcc->stack.frames.count &&
        !adopt_last_frame(bcc))
        return false;
    mark_kernel(bcc);
    struct sample sample = plain_sample(0, stack_builder_take(&bcc->stack, ROOT_STACK), 0, 0);
    if (!weight_from(context, digits, &sample.weight) ||
        !reader_series(
            context, event_type_of(bcc->measure->event, bcc->measure->unit, bcc->measure->quantity),
            &sample.series))
        return false;
    if (bcc->measure == &on_cpu)
        sample.count = (uint32_t)MIN(sample.weight, UINT32_MAX);
    sample.thread = bcc->has_process ? bcc->thread : NO_ID;
    bcc->kernel_frames = 0;
    bcc->has_process = bcc->in_waker = false;
    return reader_add(context, sample);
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
        reader_warn(bcc->context, "BCC said: %.*s", SPAN_ARGS(span_head(text, 200)));
    else if (!is_chatter(text))
        return reader_skip(bcc->context);
    return true;
}

static bool feed(void *reader, struct span lines)
{
    struct bcc *bcc = reader;
    for (struct span line; reader_next_line(bcc->context, &lines, &line);) {
        if (!read_line(bcc, line))
            return false;
    }
    return true;
}

static bool finish(void *reader)
{
    struct bcc *bcc = reader;
    if (bcc->stack.frames.count || bcc->has_process)
        bcc->context->cut = true;
    return true;
}

static void *open_reader(struct reader_context *context)
{
    struct bcc *bcc = allocate(1, sizeof *bcc);
    bcc->context = bcc->stack.context = context;
    return bcc;
}

static void close_reader(void *reader)
{
    struct bcc *bcc = reader;
    stack_builder_free(&bcc->stack);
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
static enum confidence detect(struct span head)
{
    enum confidence confidence = CONFIDENCE_NONE;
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
                return CONFIDENCE_HIGH;
            confidence = CONFIDENCE_LOW;
        }
        has_banner = has_banner || measure_of(line);
        indent = indent_of(line);
        frames = could_be_frame(line) ? frames + 1 : 0;
        if (has_banner && frames)
            return CONFIDENCE_HIGH;
        after_process = indent && parse_process(span_trim(line), &process);
    }
    return confidence;
}

const struct format bcc_format = {
    .name = "bcc",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .close = close_reader,
};
