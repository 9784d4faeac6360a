#include "query/homonyms.h"

static int compare_modules(const void *left, const void *right)
{
    const struct homonym *a = left;
    const struct homonym *b = right;
    return a->name != b->name ? COMPARE(a->name, b->name) : COMPARE(a->module, b->module);
}

static int compare_weights(const void *left, const void *right)
{
    const struct homonym *a = left;
    const struct homonym *b = right;
    return a->name == b->name && a->weight != b->weight ? COMPARE(b->weight, a->weight)
                                                        : compare_modules(a, b);
}

/* By name, whether its frames lie in more than one known module. */
static bool *find_shared_names(const struct shape *shape)
{
    uint32_t count = frames_name_count(shape->frames);
    bool *shared = allocate(count, sizeof *shared);
    uint32_t *module_of = allocate(count, sizeof *module_of); /* ROOT_NAME is no module's name */
    for (size_t id = 0; id < shape->frame_count; id++) {
        const struct frame *frame = frames_at(shape->frames, shape->frame_of[id]);
        if (frame->module == NO_ID)
            continue;
        shared[frame->name] |= module_of[frame->name] && module_of[frame->name] != frame->module;
        module_of[frame->name] = frame->module;
    }
    free(module_of);
    return shared;
}

/* One entry for each frame of the profile that is concerned, with that frame's own id. */
static struct homonyms list_frames(const struct shape *shape)
{
    struct homonyms list = {0};
    bool *shared = find_shared_names(shape);
    for (uint32_t id = 0; id < shape->frame_count; id++) {
        const struct frame *frame = frames_at(shape->frames, shape->frame_of[id]);
        if (shared[frame->name] && frame->module != NO_ID)
            ARRAY_PUSH(list, (struct homonym){frame->name, frame->module, id, 0});
    }
    free(shared);
    ARRAY_SORT(list, compare_modules);
    return list;
}

/* Leaves one entry for each name and module. Returns, by frame, its entry counted from 1; or 0. */
static uint32_t *merge_entries(struct homonyms *list, const struct shape *shape)
{
    uint32_t *entry_of = allocate(shape->frame_count, sizeof *entry_of);
    uint32_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct homonym next = list->items[i];
        if (count == 0 || compare_modules(&list->items[count - 1], &next) != 0)
            list->items[count++] =
                (struct homonym){next.name, next.module, shape->frame_of[next.frame], 0};
        entry_of[next.frame] = count;
    }
    list->count = count;
    return entry_of;
}

/* By stack, the weight that the query keeps in it and in its callees. */
static double *weigh_stacks(const struct selection *selection, const struct shape *shape)
{
    double *weights = allocate(stacks_count(shape->stacks), sizeof *weights);
    for (struct selected at = {0}; selection_next(selection, &at);) {
        if (at.omission == OMIT_NOTHING && !shape->dropped_by[at.sample->stack])
            weights[shape_end(shape, at.sample->stack)] += (double)at.weight;
    }
    for (uint32_t id = stacks_count(shape->stacks) - 1; id > ROOT_STACK; id--)
        weights[shape_caller(shape, id)] += weights[id];
    return weights;
}

static void drop_weightless(struct homonyms *list)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].weight > 0)
            list->items[count++] = list->items[i];
    }
    list->count = count;
}

struct homonyms homonyms_find(const struct selection *selection, const struct shape *shape,
                              struct calltree *tree, const uint32_t *node_of)
{
    struct homonyms list = list_frames(shape);
    if (list.count == 0)
        return list;

    uint32_t *entry_of = merge_entries(&list, shape);
    double *weights = weigh_stacks(selection, shape);
    bool *recurs = stacks_find_recursion(shape->stacks, entry_of, (uint32_t)list.count + 1);
    uint32_t *heaviest = allocate(calltree_count(tree), sizeof *heaviest); /* a stack, by node */
    for (uint32_t id = ROOT_STACK + 1; id < stacks_count(shape->stacks); id++) {
        uint32_t frame = stacks_at(shape->stacks, id)->label;
        if (!entry_of[frame] || shape->hidden[id] || weights[id] == 0)
            continue;
        list.items[entry_of[frame] - 1].weight += recurs[id] ? 0 : weights[id];
        uint32_t *best = &heaviest[node_of[id]];
        if (*best == ROOT_STACK || weights[id] > weights[*best]) {
            *best = id;
            tree->frames.items[node_of[id]] = shape->frame_of[frame];
        }
    }
    free(heaviest);
    free(recurs);
    free(weights);
    free(entry_of);

    drop_weightless(&list);
    ARRAY_SORT(list, compare_weights);
    return list;
}

struct homonyms homonyms_others(const struct homonyms *all, uint32_t name)
{
    size_t first = 0;
    for (size_t end = all->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (all->items[middle].name < name)
            first = middle + 1;
        else
            end = middle;
    }
    size_t count = 0;
    while (first + count + 1 < all->count && all->items[first + count + 1].name == name)
        count++;
    return (struct homonyms){count ? &all->items[first + 1] : NULL, count, 0};
}
