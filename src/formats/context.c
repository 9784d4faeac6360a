#include "formats/context.h"

bool reader_skip_line(struct reader_context *context, uint64_t line)
{
    struct input *input = reader_input(context);
    if (context->options->strict) {
        context->line = line;
        return FAIL(&context->error, "not a line of the %s format; without --strict it is skipped",
                    input->format);
    }
    if (input->skipped_lines++ == 0)
        input->first_skipped_line = line;
    return true;
}

bool reader_skip(struct reader_context *context)
{
    return reader_skip_line(context, context->line);
}

bool reader_series(struct reader_context *context, struct span event, struct span unit,
                   uint16_t *series)
{
    return profile_series(context->profile, context->input, reader_input(context)->side, event,
                          unit, series, &context->error);
}

uint32_t reader_frame(struct reader_context *context, struct span name, struct span module,
                      enum frame_kind kind)
{
    struct frames *frames = &context->profile->frames;
    if (span_find_byte(name, ';') == NOT_FOUND && span_find_byte(name, '\n') == NOT_FOUND)
        return frames_intern(frames, name, module, kind);
    struct buffer plain = {0};
    buffer_append(&plain, name);
    buffer_replace(&plain, ';', ':');
    buffer_replace(&plain, '\n', ' ');
    uint32_t frame = frames_intern(frames, buffer_span(&plain), module, kind);
    buffer_free(&plain);
    return frame;
}

bool reader_check_depth(struct reader_context *context, size_t depth)
{
    if (depth > MAX_STACK_DEPTH)
        return FAIL(&context->error, "a stack is deeper than the limit of 65,536 frames");
    return true;
}

uint32_t reader_stack_from_leaf(struct reader_context *context, uint32_t root,
                                const uint32_t *frames, size_t count)
{
    struct stacks *stacks = &context->profile->stacks;
    uint32_t stack = root;
    while (count-- > 0)
        stack = stacks_child(stacks, stack, frames[count]);
    return stack;
}
