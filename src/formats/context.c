#include "formats/context.h"

bool reader_skip_line(struct reader_context *context, uint64_t line)
{
    struct input *input = reader_input(context);
    if (context->options->strict) {
        context->line = line;
        return FAIL(&context->error, "not a line of the %s format; without --strict it is skipped",
                    input->format);
    }
    if (input->recording.text.skipped++ == 0)
        input->recording.text.first_skipped = line;
    return true;
}

bool reader_skip(struct reader_context *context)
{
    return reader_skip_line(context, context->line);
}

bool reader_series(struct reader_context *context, struct event_type type, uint16_t *series)
{
    return builder_series(context->builder, context->input, reader_input(context)->side, type,
                          series, &context->error);
}

void reader_warn(struct reader_context *context, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    warnings_add(&context->builder->profile.warnings, context->input, WARNING_OTHER, "%s: %s",
                 reader_input(context)->name, buffer_string(&text));
    buffer_free(&text);
}

uint32_t reader_frame(struct reader_context *context, struct span name, struct span module,
                      enum frame_kind kind)
{
    struct buffer scratch = {0};
    if (span_contains(module, "/")) {
        buffer_append(&scratch, module);
        reader_module(context, (struct module){.path = buffer_string(&scratch), .build_id = ""});
        module = span_basename(module);
    }
    name = naming_function(&context->options->naming, name, module, kind, &scratch);
    uint32_t frame = frames_intern(&context->builder->profile.frames, name, module, kind);
    buffer_free(&scratch);
    return frame;
}

uint32_t reader_line(struct reader_context *context, struct span file, uint64_t line)
{
    struct locations *locations = &context->builder->profile.locations;
    line = line <= UINT32_MAX ? line : 0;
    if (!reader_keeps_lines(context) || (file.length == 0 && line == 0))
        return NO_LOCATION;
    uint32_t id = file.length ? strings_intern(&locations->files, file) : NO_ID;
    return locations_intern(locations,
                            (struct location){.module = NO_ID, .file = id, .line = (uint32_t)line});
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
    struct stacks *stacks = &context->builder->profile.stacks;
    uint32_t stack = root;
    while (count-- > 0)
        stack = stacks_child(stacks, stack, frames[count]);
    return stack;
}

uint32_t reader_stack_at(struct reader_context *context, uint32_t root,
                         const struct frame_list *frames, const struct frame_list *locations)
{
    uint32_t stack = root;
    for (size_t i = frames->count; i-- > 0;)
        stack = reader_child_at(context, stack, frames->items[i],
                                i < locations->count ? locations->items[i] : NO_LOCATION);
    return stack;
}
