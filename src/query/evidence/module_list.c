#include "query/evidence/module_list.h"

struct module_use {
    double weight;
    bool is_used;
};

static uint32_t module_at(const struct profile *profile, uint32_t stack)
{
    return frames_at(&profile->frames, stacks_at(&profile->stacks, stack)->label)->module;
}

/* By the name of a module. The caller frees it. */
static struct module_use *measure(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct module_use *of_name = allocate(frames_name_count(&profile->frames), sizeof *of_name);
    bool *is_used = allocate(stacks_count(&profile->stacks), sizeof *is_used);
    for (struct selected at = {0}; selection_next(selection, &at);) {
        uint32_t stack = at.sample->stack;
        is_used[stack] = true;
        if (stack != ROOT_STACK && module_at(profile, stack) != NO_ID)
            of_name[module_at(profile, stack)].weight += (double)at.weight;
    }
    for (uint32_t id = stacks_count(&profile->stacks); id-- > ROOT_STACK + 1;) {
        is_used[stacks_at(&profile->stacks, id)->parent] |= is_used[id];
        if (is_used[id] && module_at(profile, id) != NO_ID)
            of_name[module_at(profile, id)].is_used = true;
    }
    free(is_used);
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
    if (!frames->has_modules)
        return list;
    struct module_use *usage = measure(&analysis->selection);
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
