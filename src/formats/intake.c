#include "formats/intake.h"

bool intake_skip_line(struct intake *intake, uint64_t line)
{
    struct input *input = intake_input(intake);
    if (intake->options->strict) {
        intake->line = line;
        return FAIL(&intake->error, "not a line of the %s format; without --strict it is skipped",
                    input->format);
    }
    if (input->skipped_lines++ == 0)
        input->first_skipped_line = line;
    return true;
}

bool intake_skip(struct intake *intake)
{
    return intake_skip_line(intake, intake->line);
}

bool intake_series(struct intake *intake, struct span event, struct span unit, uint16_t *series)
{
    return profile_series(intake->profile, intake->input, intake_input(intake)->side, event, unit,
                          series, &intake->error);
}

uint32_t intake_frame(struct intake *intake, struct span name, struct span module,
                      enum frame_kind kind)
{
    struct frames *frames = &intake->profile->frames;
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

bool intake_check_depth(struct intake *intake, size_t depth)
{
    if (depth > MAX_STACK_DEPTH)
        return FAIL(&intake->error, "a stack is deeper than the limit of 65,536 frames");
    return true;
}

uint32_t intake_stack_from_leaf(struct intake *intake, uint32_t root, const uint32_t *frames,
                                size_t count)
{
    struct stacks *stacks = &intake->profile->stacks;
    uint32_t stack = root;
    while (count-- > 0)
        stack = stacks_child(stacks, stack, frames[count]);
    return stack;
}
