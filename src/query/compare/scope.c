#include "query/compare/scope.h"

/* Where the recording does not say so, the idle task does. */
static bool is_whole_system(const struct selection *selection)
{
    if (selection->recording.scope == SCOPE_SYSTEM)
        return true;
    for (struct selected at = {0}; !selection->intervals && selection_next(selection, &at);) {
        if (selection_is_idle(selection, at.sample))
            return true;
    }
    return false;
}

static struct span arguments_of(const char *program)
{
    struct span rest = span_of(program);
    span_take_word(&rest);
    return span_trim(rest);
}

bool scope_is_one_command(const struct selection *selection)
{
    struct span arguments = arguments_of(selection->recording.program);
    for (size_t i = 0; i < selection->inputs.count; i++) {
        const struct recording *run = &selection_input(selection, i)->recording;
        if (run->scope == SCOPE_UNKNOWN ? !recording_profiler(run)->runs_commands
                                        : run->scope != SCOPE_COMMAND)
            return false;
        if (run->program && !selection_input(selection, i)->pair &&
            !span_equal(arguments_of(run->program), arguments))
            return false;
    }
    return !is_whole_system(selection);
}

bool *scope_mark_interrupts(const struct selection *selection)
{
    if (selection->intervals || selection->quantity == QUANTITY_WAITING)
        return NULL;
    const struct stacks *stacks = &selection->profile->stacks;
    bool *marks = allocate(stacks_count(stacks), sizeof *marks);
    bool any = false;
    for (uint32_t id = ROOT_STACK + 1; id < stacks_count(stacks); id++) {
        marks[id] =
            marks[stacks_at(stacks, id)->parent] ||
            frames_has(&selection->profile->frames, stacks_at(stacks, id)->label, FRAME_INTERRUPT);
        any = any || marks[id];
    }
    if (any && !is_whole_system(selection))
        return marks;
    free(marks);
    return NULL;
}
