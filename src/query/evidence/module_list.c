#include "query/evidence/module_list.h"

static int compare_modules(const void *left, const void *right)
{
    const struct listed_module *a = left;
    const struct listed_module *b = right;
    int order = COMPARE(a->origin, b->origin);
    order = order ? order : COMPARE(b->weight, a->weight);
    return order ? order : span_compare(a->name, b->name);
}

struct module_list module_list_build(const struct analysis *analysis,
                                     const struct stack_quality *quality)
{
    const struct frames *frames = &analysis->profile->frames;
    struct module_list list = {0};
    if (!frames->has_modules)
        return list;
    for (uint32_t id = 0; id < quality->name_count; id++) {
        if (!quality->is_used[id] || span_is(frames_text(frames, id), UNKNOWN_NAME))
            continue;
        struct span name = frames_text(frames, id);
        enum module_origin origin = ownership_of_module(&analysis->caches->ownership, name);
        ARRAY_PUSH(list, (struct listed_module){name, origin, quality->ending_in[id]});
    }
    ARRAY_SORT(list, compare_modules);
    return list;
}
