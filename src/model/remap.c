#include "model/remap.h"

enum {
    LOOK_AHEAD = 24
};

static void copy_locations(struct tables *tables, const struct profile *profile,
                           struct table_sizes *copied)
{
    const struct locations *locations = &profile->locations;
    for (; copied->files < strings_count(&locations->files); copied->files++)
        ARRAY_PUSH(tables->files,
                   arena_copy(&tables->texts, strings_text(&locations->files, copied->files)));
    for (; copied->locations < locations->list.count; copied->locations++)
        ARRAY_PUSH(tables->locations, locations->list.items[copied->locations]);
    for (uint32_t stack = tables->first.stacks; stack < profile->stacks.locations.count; stack++)
        ARRAY_PUSH(tables->stack_locations, stacks_location(&profile->stacks, stack));
}

void tables_copy(struct tables *tables, const struct profile *profile, struct table_sizes *copied)
{
    const struct frames *frames = &profile->frames;
    *tables = (struct tables){.first = *copied};
    copy_locations(tables, profile, copied);
    for (; copied->names < frames_name_count(frames); copied->names++)
        ARRAY_PUSH(tables->names, arena_copy(&tables->texts, frames_text(frames, copied->names)));
    for (; copied->frames < frames_count(frames); copied->frames++)
        ARRAY_PUSH(tables->frames, *frames_at(frames, copied->frames));
    ARRAY_RESERVE(tables->stacks, stacks_count(&profile->stacks) - copied->stacks);
    for (; copied->stacks < stacks_count(&profile->stacks); copied->stacks++)
        ARRAY_PUSH(tables->stacks, *stacks_at(&profile->stacks, copied->stacks));
    for (; copied->threads < profile->threads.count; copied->threads++) {
        struct thread thread = profile->threads.items[copied->threads];
        thread.comm = arena_copy(&tables->texts, thread.comm);
        ARRAY_PUSH(tables->threads, thread);
    }
}

size_t tables_size(const struct tables *tables)
{
    return tables->names.count * sizeof(struct span) + tables->frames.count * sizeof(struct frame) +
           tables->stacks.count * sizeof(struct stack_node) +
           tables->threads.count * sizeof(struct thread) +
           tables->locations.count * sizeof(struct location) + tables->texts.size;
}

void tables_free(struct tables *tables)
{
    ARRAY_FREE(tables->names);
    ARRAY_FREE(tables->frames);
    ARRAY_FREE(tables->stacks);
    ARRAY_FREE(tables->threads);
    ARRAY_FREE(tables->stack_locations);
    ARRAY_FREE(tables->files);
    ARRAY_FREE(tables->locations);
    arena_free(&tables->texts);
}

static void add_unknown(struct id_list *ids, uint32_t first, size_t count)
{
    ids->count = first + count;
    ARRAY_RESERVE(*ids, ids->count + 1);
    for (size_t i = first; i < ids->count; i++)
        ids->items[i] = NO_ID;
}

void remap_continue(struct remap *remap, const struct tables *from, struct builder *to)
{
    remap->from = from;
    remap->to = to;
    add_unknown(&remap->names, from->first.names, from->names.count);
    add_unknown(&remap->frames, from->first.frames, from->frames.count);
    add_unknown(&remap->stacks, from->first.stacks, from->stacks.count);
    add_unknown(&remap->threads, from->first.threads, from->threads.count);
    add_unknown(&remap->files, from->first.files, from->files.count);
    add_unknown(&remap->locations, from->first.locations, from->locations.count);
    remap->names.items[ROOT_NAME] = ROOT_NAME;
    remap->frames.items[ROOT_FRAME] = ROOT_FRAME;
    remap->stacks.items[ROOT_STACK] = ROOT_STACK;
}

static uint32_t remap_name(struct remap *remap, uint32_t name)
{
    if (name == NO_ID)
        return NO_ID;
    if (remap->names.items[name] == NO_ID)
        remap->names.items[name] = frames_intern_text(
            &remap->to->profile.frames, remap->from->names.items[name - remap->from->first.names]);
    return remap->names.items[name];
}

uint32_t remap_frame(struct remap *remap, uint32_t frame)
{
    if (remap->frames.items[frame] == NO_ID) {
        struct frame copy = remap->from->frames.items[frame - remap->from->first.frames];
        copy.module = remap_name(remap, copy.module);
        copy.name = remap_name(remap, copy.name);
        remap->frames.items[frame] = frames_intern_frame(&remap->to->profile.frames, copy);
    }
    return remap->frames.items[frame];
}

static struct stack_node old_stack(const struct remap *remap, uint32_t stack)
{
    return remap->from->stacks.items[stack - remap->from->first.stacks];
}

static uint32_t remap_file(struct remap *remap, uint32_t file)
{
    if (file == NO_ID)
        return NO_ID;
    if (remap->files.items[file] == NO_ID)
        remap->files.items[file] =
            strings_intern(&remap->to->profile.locations.files,
                           remap->from->files.items[file - remap->from->first.files]);
    return remap->files.items[file];
}

uint32_t remap_location(struct remap *remap, uint32_t location)
{
    if (location == NO_LOCATION)
        return NO_LOCATION;
    uint32_t *id = &remap->locations.items[location - 1];
    if (*id == NO_ID) {
        struct location copy =
            remap->from->locations.items[location - 1 - remap->from->first.locations];
        copy.file = remap_file(remap, copy.file);
        copy.module =
            copy.module < remap->modules.count ? remap->modules.items[copy.module] : copy.module;
        *id = locations_intern(&remap->to->profile.locations, copy);
    }
    return *id;
}

static uint32_t location_of(struct remap *remap, uint32_t stack)
{
    size_t index = stack - remap->from->first.stacks;
    return index < remap->from->stack_locations.count
               ? remap_location(remap, remap->from->stack_locations.items[index])
               : NO_LOCATION;
}

uint32_t remap_stack(struct remap *remap, uint32_t stack)
{
    uint32_t *ids = remap->stacks.items;
    for (uint32_t at = stack; ids[at] == NO_ID; at = old_stack(remap, at).parent)
        ARRAY_PUSH(remap->path, at);
    while (remap->path.count) {
        uint32_t next = remap->path.items[--remap->path.count];
        struct stack_node node = old_stack(remap, next);
        ids[next] = stacks_child_at(&remap->to->profile.stacks, ids[node.parent],
                                    remap_frame(remap, node.label), location_of(remap, next));
    }
    return ids[stack];
}

uint32_t remap_thread(struct remap *remap, uint32_t thread)
{
    if (thread == NO_ID)
        return NO_ID;
    if (remap->threads.items[thread] == NO_ID) {
        struct thread old = remap->from->threads.items[thread - remap->from->first.threads];
        remap->threads.items[thread] = builder_thread(remap->to, old.comm, old.pid, old.tid);
    }
    return remap->threads.items[thread];
}

/* Parents come before their children, so one pass does it. */
static void remap_all_stacks(struct remap *remap)
{
    struct stacks *stacks = &remap->to->profile.stacks;
    const uint32_t *frames = remap->frames.items;
    uint32_t *ids = remap->stacks.items;
    uint32_t end = (uint32_t)remap->stacks.count;
    for (uint32_t id = MAX(remap->from->first.stacks, ROOT_STACK + 1); id < end; id++) {
        struct stack_node ahead = old_stack(remap, MIN(id + LOOK_AHEAD, end - 1));
        if (ahead.parent < remap->from->first.stacks)
            stacks_prefetch(stacks, ids[ahead.parent], frames[ahead.label]);
        struct stack_node node = old_stack(remap, id);
        ids[id] =
            stacks_child_at(stacks, ids[node.parent], frames[node.label], location_of(remap, id));
    }
}

void remap_all(struct remap *remap)
{
    const struct table_sizes *first = &remap->from->first;
    for (uint32_t id = first->names; id < remap->names.count; id++)
        remap_name(remap, id);
    for (uint32_t id = first->frames; id < remap->frames.count; id++)
        remap_frame(remap, id);
    for (uint32_t id = first->files; id < remap->files.count; id++)
        remap_file(remap, id);
    for (uint32_t id = first->locations; id < remap->locations.count; id++)
        remap_location(remap, id + 1);
    remap_all_stacks(remap);
    for (uint32_t id = first->threads; id < remap->threads.count; id++)
        remap_thread(remap, id);
}

void remap_free(struct remap *remap)
{
    ARRAY_FREE(remap->names);
    ARRAY_FREE(remap->frames);
    ARRAY_FREE(remap->stacks);
    ARRAY_FREE(remap->threads);
    ARRAY_FREE(remap->files);
    ARRAY_FREE(remap->locations);
    ARRAY_FREE(remap->modules);
    ARRAY_FREE(remap->path);
}
