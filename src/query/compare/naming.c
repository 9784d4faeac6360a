#include "query/compare/naming.h"

static bool has_converted_names(const struct selection *selection, enum side side)
{
    const struct profile *profile = selection->profile;
    for (uint32_t i = 0; i < profile->inputs.count; i++) {
        const struct input *input = &profile->inputs.items[i];
        if (selection_uses(selection, i, side) && input->recording.stacks.names == NAMES_CONVERTED)
            return true;
    }
    return false;
}

static bool is_named_from_programs(const struct selection *selection, enum side side)
{
    const struct profile *profile = selection->profile;
    for (size_t i = 0; i < profile->modules.count; i++) {
        const struct module *module = &profile->modules.items[i];
        if (module->state == MODULE_FOUND && selection_uses(selection, module->input, side))
            return true;
    }
    return false;
}

/* Only perf's text has inlined frames without a module. */
static bool has_unmatched_inlined_frame(const struct analysis *analysis, enum side other)
{
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        const struct frame *frame = frames_at(analysis_frames(analysis), function->frame);
        if (frame->kind == KIND_INLINED && frame->module == NO_ID &&
            function->total.side[other].weight == 0)
            return true;
    }
    return false;
}

static bool differs_from(const struct analysis *analysis, enum side text, enum side native)
{
    return has_converted_names(&analysis->selection, text) &&
           is_named_from_programs(&analysis->selection, native) &&
           has_unmatched_inlined_frame(analysis, native);
}

bool naming_differs(const struct analysis *analysis)
{
    return differs_from(analysis, SIDE_BASE, SIDE_MAIN) ||
           differs_from(analysis, SIDE_MAIN, SIDE_BASE);
}
