#include "formats/stack_builder.h"

bool stack_builder_push(struct stack_builder *builder, struct span name, struct span module,
                        enum frame_kind kind)
{
    if (!reader_check_depth(builder->context, builder->frames.count + 1))
        return false;
    enum stack_part part = kind == KIND_PROCESS ? PART_PROCESS : PART_USER;
    ARRAY_PUSH(builder->frames, (struct pending_frame){builder->text.length, name.length,
                                                       module.length, kind, part, NO_LOCATION});
    buffer_append(&builder->text, name);
    buffer_append(&builder->text, module);
    return true;
}

bool stack_builder_push_process(struct stack_builder *builder, struct span name, int64_t pid,
                                int64_t tid)
{
    const struct naming *naming = &builder->context->options->naming;
    if (!naming_shows_process(naming, name))
        return true;
    buffer_set(&builder->scratch, name);
    if (pid != NO_PID || tid != NO_PID)
        naming_append_ids(naming, &builder->scratch, pid, tid);
    return stack_builder_push(builder, buffer_span(&builder->scratch), SPAN(""), KIND_PROCESS);
}

struct span stack_builder_name(const struct stack_builder *builder, size_t index)
{
    const struct pending_frame *frame = &builder->frames.items[index];
    return span_head(span_from(buffer_span(&builder->text), frame->start), frame->name_length);
}

void stack_builder_mark_kernel(struct stack_builder *builder, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        struct pending_frame *frame = &builder->frames.items[i];
        frame->part = PART_KERNEL;
        if (frame->kind == KIND_PROGRAM || frame->kind == KIND_LIBRARY)
            frame->kind = KIND_KERNEL;
    }
}

static uint32_t intern(struct stack_builder *builder, size_t index)
{
    const struct pending_frame *frame = &builder->frames.items[index];
    struct span module = span_from(buffer_span(&builder->text), frame->start + frame->name_length);
    return reader_frame(builder->context, stack_builder_name(builder, index),
                        span_head(module, frame->module_length), frame->kind);
}

uint32_t stack_builder_take(struct stack_builder *builder, uint32_t stack)
{
    for (enum stack_part part = PART_PROCESS; part < STACK_PARTS; part++) {
        for (size_t i = builder->frames.count; i-- > 0;) {
            if (builder->frames.items[i].part == part)
                stack = reader_child_at(builder->context, stack, intern(builder, i),
                                        builder->frames.items[i].location);
        }
    }
    stack_builder_clear(builder);
    return stack;
}

void stack_builder_clear(struct stack_builder *builder)
{
    builder->frames.count = 0;
    builder->text.length = 0;
}

void stack_builder_free(struct stack_builder *builder)
{
    ARRAY_FREE(builder->frames);
    buffer_free(&builder->text);
    buffer_free(&builder->scratch);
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

uint64_t take_line_number(struct span *place)
{
    size_t colon = span_find_last_byte(*place, ':');
    uint64_t line = 0;
    bool found = colon != NOT_FOUND && span_to_u64(span_from(*place, colon + 1), &line);
    *place = span_head(*place, found ? colon : 0);
    return found ? line : 0;
}

bool is_weight_line(struct span line)
{
    return line.length && is_blank(line.data[0]) && span_all(span_trim(line), is_digit);
}

bool weight_from(struct reader_context *context, struct span digits, uint64_t *weight)
{
    return span_to_u64(digits, weight) ||
           FAIL(&context->error, "a weight passes the limit of 2^63");
}
