#include "formats/trace.h"

bool trace_push(struct trace *trace, struct span name, struct span module, enum frame_kind kind)
{
    if (!intake_check_depth(trace->intake, trace->frames.count + 1))
        return false;
    enum zone zone = kind == KIND_PROCESS ? ZONE_PROCESS : ZONE_USER;
    ARRAY_PUSH(trace->frames,
               (struct trace_frame){trace->text.length, name.length, module.length, kind, zone});
    buffer_append(&trace->text, name);
    buffer_append(&trace->text, module);
    return true;
}

bool trace_push_process(struct trace *trace, struct span name, int64_t pid, int64_t tid)
{
    const struct naming *naming = &trace->intake->options->naming;
    if (naming->no_comm || name.length == 0)
        return true;
    buffer_set(&trace->scratch, name);
    bool has_id = pid != NO_PID || tid != NO_PID;
    if (has_id && (naming->pid || naming->tid))
        thread_append_id(&trace->scratch, '-', pid);
    if (has_id && naming->tid)
        thread_append_id(&trace->scratch, '/', tid);
    return trace_push(trace, buffer_span(&trace->scratch), SPAN(""), KIND_PROCESS);
}

struct span trace_name(const struct trace *trace, size_t index)
{
    const struct trace_frame *frame = &trace->frames.items[index];
    return span_head(span_from(buffer_span(&trace->text), frame->start), frame->name_length);
}

void trace_mark_kernel(struct trace *trace, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        struct trace_frame *frame = &trace->frames.items[i];
        frame->zone = ZONE_KERNEL;
        if (frame->kind == KIND_PROGRAM || frame->kind == KIND_LIBRARY)
            frame->kind = KIND_KERNEL;
    }
}

static uint32_t intern(struct trace *trace, size_t index)
{
    const struct trace_frame *frame = &trace->frames.items[index];
    const struct naming *naming = &trace->intake->options->naming;
    struct buffer *name = &trace->scratch;
    buffer_set(name, trace_name(trace, index));
    if (naming->kernel && frame->kind == KIND_KERNEL)
        buffer_add(name, "_[k]");
    if (naming->jit && frame->kind == KIND_JIT)
        buffer_add(name, "_[j]");
    struct span module = span_from(buffer_span(&trace->text), frame->start + frame->name_length);
    return intake_frame(trace->intake, buffer_span(name), span_head(module, frame->module_length),
                        frame->kind);
}

uint32_t trace_take(struct trace *trace, uint32_t stack)
{
    for (enum zone zone = ZONE_PROCESS; zone < ZONES; zone++) {
        for (size_t i = trace->frames.count; i-- > 0;) {
            if (trace->frames.items[i].zone == zone)
                stack = stacks_child(&trace->intake->profile->stacks, stack, intern(trace, i));
        }
    }
    trace_clear(trace);
    return stack;
}

void trace_clear(struct trace *trace)
{
    trace->frames.count = 0;
    trace->text.length = 0;
}

void trace_free(struct trace *trace)
{
    ARRAY_FREE(trace->frames);
    buffer_free(&trace->text);
    buffer_free(&trace->scratch);
}

static bool is_space(char c)
{
    return c == ' ';
}

size_t indent_of(struct span line)
{
    return span_count(line, is_space);
}

void append_squeezed(struct buffer *out, struct span text)
{
    for (struct span word; (word = span_take_word(&text)).length;) {
        buffer_separate(out, " ");
        buffer_append(out, word);
    }
}

bool is_address(struct span word)
{
    return span_drop_prefix(&word, "0x") && span_all(word, is_hex_digit);
}

struct span without_offset(struct span symbol)
{
    size_t plus = span_find_last_byte(symbol, '+');
    if (plus == NOT_FOUND || plus == 0)
        return symbol;
    struct span offset = span_from(symbol, plus + 1);
    return is_address(offset) || span_all(offset, is_digit) ? span_head(symbol, plus) : symbol;
}

int64_t id_from(struct span word)
{
    uint64_t id = 0;
    if (!is_address(word))
        return span_to_u64(word, &id) && id <= INT64_MAX ? (int64_t)id : NO_PID;
    if (word.length >= sizeof "0x0123456789abcde")
        return NO_PID;
    for (size_t i = 2; i < word.length; i++) {
        char digit = word.data[i];
        id = id * 16 + (uint64_t)(is_digit(digit) ? digit - '0' : (digit | ' ') - 'a' + 10);
    }
    return (int64_t)id;
}

bool is_weight_line(struct span line)
{
    return line.length && is_blank(line.data[0]) && span_all(span_trim(line), is_digit);
}

bool weight_from(struct intake *intake, struct span digits, uint64_t *weight)
{
    return span_to_u64(digits, weight) || FAIL(&intake->error, "a weight passes the limit of 2^63");
}
