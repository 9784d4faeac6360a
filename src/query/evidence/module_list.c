#include "query/evidence/module_list.h"

struct usage {
    double weight;
    bool is_used;
};

/* By the name of a module. The caller frees it. */
static struct usage *measure(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    struct usage *of_name = allocate(frames_name_count(&profile->frames), sizeof *of_name);
    struct usage *of_stack = allocate(stacks_count(&profile->stacks), sizeof *of_stack);
    for (struct selected at = {0}; selection_next(&analysis->selection, &at);) {
        of_stack[at.sample->stack].weight += (double)at.weight;
        of_stack[at.sample->stack].is_used = true;
    }
    for (uint32_t id = stacks_count(&profile->stacks); id-- > ROOT_STACK + 1;) {
        const struct stack_node *node = stacks_at(&profile->stacks, id);
        uint32_t module = frames_at(&profile->frames, node->label)->module;
        of_stack[node->parent].is_used |= of_stack[id].is_used;
        if (module != NO_ID && of_stack[id].is_used)
            of_name[module] = (struct usage){of_name[module].weight + of_stack[id].weight, true};
    }
    free(of_stack);
    return of_name;
}

static int compare_modules(const void *left, const void *right)
{
    const struct listed_module *a = left;
    const struct listed_module *b = right;
    int order = COMPARE(a->origin, b->origin);
    order = order ? order : COMPARE(b->weight, a->weight);
    return order ? order : span_compare(a->name, b->name);
}

struct module_list module_list_build(const struct analysis *analysis)
{
    const struct frames *frames = &analysis->profile->frames;
    struct module_list list = {0};
    struct usage *usage = measure(analysis);
    for (uint32_t id = 0; id < frames_name_count(frames); id++) {
        struct span name = frames_text(frames, id);
        if (!usage[id].is_used || span_is(name, UNKNOWN_NAME))
            continue;
        enum module_origin origin = ownership_of_module(&analysis->caches->ownership, name);
        ARRAY_PUSH(list, (struct listed_module){name, origin, usage[id].weight});
    }
    free(usage);
    ARRAY_SORT(list, compare_modules);
    return list;
}
