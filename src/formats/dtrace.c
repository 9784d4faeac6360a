/* DTrace's aggregations: indented frames from the leaf up, then a line that holds the value. */
#include "base/number.h"
#include "formats/format.h"
#include "formats/stack_builder.h"

/* DTrace indents frames by 14 columns and other keys by 2. */
#define FRAME_INDENT 10U

struct dtrace {
    struct reader_context *context;
    struct stack_builder stack;
    size_t part; /* where the current key's frames start in the builder */
    bool part_is_kernel;
    bool has_frames;
    uint64_t keys_line; /* where keys came before any frame, or 0 */
};

static bool is_kernel_module(struct span module)
{
    return span_is(module, "unix") || span_is(module, "genunix") || span_is(module, "kernel") ||
           span_starts(module, "kernel.") || span_is(module, "mach_kernel") ||
           span_is(module, "vmlinux");
}

/* A blank line parts the stacks of @[stack(), ustack()]. */
static void end_part(struct dtrace *dtrace)
{
    if (dtrace->part_is_kernel)
        stack_builder_mark_kernel(&dtrace->stack, dtrace->part, dtrace->stack.frames.count);
    dtrace->part = dtrace->stack.frames.count;
    dtrace->part_is_kernel = false;
}

static bool read_frame(struct dtrace *dtrace, struct span text)
{
    struct span name = without_offset(text);
    size_t tick = span_find_byte(name, '`');
    struct span module = span_head(name, tick == NOT_FOUND ? 0 : tick);
    struct span function = span_from(name, tick + 1);
    dtrace->has_frames = true;
    dtrace->part_is_kernel = dtrace->part_is_kernel || is_kernel_module(module);
    enum frame_kind kind = is_address(function) ? KIND_UNKNOWN : frame_kind_of_module(module);
    return stack_builder_push(&dtrace->stack, name, module, kind);
}

/* Keys that are no stacks, such as execname and pid, share a line and become one frame. */
static bool push_keys(struct dtrace *dtrace, struct span text)
{
    struct buffer name = {0};
    append_squeezed(&name, text);
    end_part(dtrace);
    bool ok = stack_builder_push_process(&dtrace->stack, buffer_span(&name), NO_PID, NO_PID);
    end_part(dtrace);
    buffer_free(&name);
    return ok;
}

static void forget_record(struct dtrace *dtrace)
{
    stack_builder_clear(&dtrace->stack);
    dtrace->part = 0;
    dtrace->part_is_kernel = dtrace->has_frames = false;
    dtrace->keys_line = 0;
}

static bool end_record(struct dtrace *dtrace, struct span digits)
{
    struct reader_context *context = dtrace->context;
    uint64_t weight = 0;
    uint16_t series = 0;
    bool counted = context->options->weights_are_samples;
    end_part(dtrace);
    uint32_t stack = stack_builder_take(&dtrace->stack, ROOT_STACK);
    forget_record(dtrace);
    return weight_from(context, digits, &weight) &&
           reader_series(
               context, event_type_of("", counted ? UNIT_SAMPLES : UNIT_UNSTATED, QUANTITY_UNKNOWN),
               &series) &&
           reader_add(context, plain_sample(series, stack, weight,
                                            counted ? (uint32_t)MIN(weight, UINT32_MAX) : 0));
}

/* Keys that no frames followed were a row of an aggregation without stacks. */
static bool skip_lone_keys(struct dtrace *dtrace)
{
    uint64_t line = dtrace->keys_line;
    forget_record(dtrace);
    return line == 0 || reader_skip_line(dtrace->context, line);
}

/* Keys after the last stack share their line with the value. */
static bool read_keys(struct dtrace *dtrace, struct span text)
{
    if (!dtrace->has_frames) {
        bool ok = skip_lone_keys(dtrace);
        dtrace->keys_line = dtrace->context->line;
        return ok && push_keys(dtrace, text);
    }
    struct span keys = text;
    struct span value = span_take_last_word(&keys);
    if (!span_all(value, is_digit))
        return push_keys(dtrace, text);
    return push_keys(dtrace, keys) && end_record(dtrace, value);
}

/* The heading or a row of what quantize() prints in place of a value, or a negative value. */
static bool is_other_value(struct span text)
{
    struct span rest = text;
    span_drop_prefix(&rest, "-");
    struct span word = span_take_word(&rest);
    rest = span_trim(rest);
    if (span_is(word, "value"))
        return span_starts(rest, "---");
    return span_all(word, is_digit) && (rest.length == 0 || rest.data[0] == '|');
}

static bool is_heading(struct span line)
{
    return span_is(span_take_word(&line), "CPU") && span_is(span_take_word(&line), "ID");
}

/* "0  64091  :tick-60s" */
static bool is_probe_line(struct span line)
{
    struct span cpu = span_take_word(&line);
    struct span id = span_take_word(&line);
    return span_all(cpu, is_digit) && span_all(id, is_digit) &&
           span_contains(span_take_word(&line), ":");
}

static bool is_symbol(struct span text)
{
    return is_address(text) || span_contains(text, "`");
}

static bool read_line(struct dtrace *dtrace, struct span line)
{
    struct span text = span_trim(line);
    if (text.length == 0) {
        end_part(dtrace);
        return true;
    }
    if (is_heading(text) || is_probe_line(text) || is_comment(line) || span_is(text, "^C") ||
        span_starts(line, "dtrace: "))
        return true;
    if (is_weight_line(line))
        return end_record(dtrace, text);
    if (!is_blank(line.data[0]))
        return reader_skip(dtrace->context);
    if (is_other_value(text)) {
        forget_record(dtrace);
        return reader_skip(dtrace->context);
    }
    if (indent_of(line) == 2 && !is_symbol(text))
        return read_keys(dtrace, text);
    return read_frame(dtrace, text);
}

static bool feed(void *reader, struct span lines)
{
    struct dtrace *dtrace = reader;
    for (struct span line; reader_next_line(dtrace->context, &lines, &line);) {
        if (!read_line(dtrace, line))
            return false;
    }
    return true;
}

static bool finish(void *reader)
{
    struct dtrace *dtrace = reader;
    if (!dtrace->has_frames)
        return skip_lone_keys(dtrace);
    dtrace->context->cut = true;
    return true;
}

static void *open_reader(struct reader_context *context)
{
    struct dtrace *dtrace = allocate(1, sizeof *dtrace);
    dtrace->context = dtrace->stack.context = context;
    return dtrace;
}

static void close_reader(void *reader)
{
    struct dtrace *dtrace = reader;
    stack_builder_free(&dtrace->stack);
    free(dtrace);
}

/* BCC prints bare addresses too, but indents them less; folded stacks end in a number. */
static bool is_telling_frame(struct span line)
{
    struct span text = span_trim(line);
    if (is_address(text))
        return indent_of(line) >= FRAME_INDENT;
    struct span rest = text;
    return indent_of(line) && span_contains(span_take_word(&rest), "`") && text.data[0] != '`' &&
           !span_all(span_take_last_word(&rest), is_digit);
}

static enum confidence detect(struct span head)
{
    bool after_frame = false;
    while (head.length) {
        struct span line = span_take_line(&head);
        if (span_trim(line).length == 0)
            continue;
        bool is_frame = is_telling_frame(line);
        if (after_frame && (is_frame || is_weight_line(line)))
            return CONFIDENCE_HIGH;
        after_frame = is_frame || (after_frame && indent_of(line) >= FRAME_INDENT);
    }
    return CONFIDENCE_NONE;
}

const struct format dtrace_format = {
    .name = "dtrace",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .close = close_reader,
};
