#include "record/samplers/stack_top.h"

#include "record/proc.h"
#include "record/samplers/user_state.h"

#define LOOK_EVERY_NS 250000000

static bool cut(const struct stack_top *top, struct span *stack, uint64_t stack_pointer)
{
    uint64_t words[2]; /* argc and argv[0] */
    uint64_t offset = top->address - stack_pointer;
    if (!top->arguments || offset > stack->length || stack->length - offset < sizeof words)
        return false;
    memcpy(words, stack->data + offset, sizeof words);
    if (words[1] == top->arguments)
        stack->length = (size_t)offset + sizeof words;
    return words[1] == top->arguments;
}

void stack_top_cut(struct stack_top *top, struct perf_sample *sample, uint64_t register_mask)
{
    uint64_t stack_pointer = user_state_place_of(sample, register_mask).stack_pointer;
    if (sample->stack.length == 0 || !stack_pointer)
        return;
    if (cut(top, &sample->stack, stack_pointer) || sample->time < top->next_look)
        return;
    struct proc_stat stat = proc_stat(sample->pid, 0);
    *top = (struct stack_top){stat.stack_start, stat.arguments, sample->time + LOOK_EVERY_NS};
    cut(top, &sample->stack, stack_pointer);
}
