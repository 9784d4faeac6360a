#include "model/frames.h"

#include "model/symbol.h"

void frames_init(struct frames *frames)
{
    *frames = (struct frames){0};
    /* Left out of the index, so that a function called "all" gets a name of its own. */
    ARRAY_PUSH(frames->names.texts, arena_copy(&frames->names.arena, SPAN("all")));
    ARRAY_PUSH(frames->list, (struct frame){ROOT_NAME, NO_ID, KIND_PROCESS, 0});
    ARRAY_PUSH(frames->first_with_name, ROOT_FRAME);
}

void frames_extend(struct frames *frames, const struct frames *base)
{
    *frames = (struct frames){
        .base = base, .base_names = frames_name_count(base), .base_frames = frames_count(base)};
}

void frames_free(struct frames *frames)
{
    strings_free(&frames->names);
    ARRAY_FREE(frames->list);
    ARRAY_FREE(frames->first_with_name);
    hash_free(&frames->same_name);
}

static uint32_t find_in_base(const struct frames *frames, struct span text)
{
    uint32_t name = frames->base ? strings_find(&frames->base->names, text) : NO_ID;
    return name < frames->base_names ? name : NO_ID;
}

uint32_t frames_find_text(const struct frames *frames, struct span text)
{
    uint32_t name = strings_find(&frames->names, text);
    return name == NO_ID ? find_in_base(frames, text) : frames->base_names + name;
}

uint32_t frames_intern_text(struct frames *frames, struct span text)
{
    uint32_t name = find_in_base(frames, text);
    if (name != NO_ID)
        return name;
    name = strings_intern(&frames->names, text);
    if (name == frames->first_with_name.count)
        ARRAY_PUSH(frames->first_with_name, NO_ID);
    return frames->base_names + name;
}

void name_map_apply(const struct name_map *map, uint32_t *name)
{
    if (*name != ROOT_NAME && *name != NO_ID)
        *name = frames_intern_text(map->to, frames_text(map->from, *name));
}

static bool is_frame(const struct frames *frames, uint32_t id, struct frame frame)
{
    const struct frame *known = frames_at(frames, id);
    return known->name == frame.name && known->module == frame.module && known->kind == frame.kind;
}

static uint32_t hash_frame(struct frame frame)
{
    return hash_pair((uint64_t)frame.name << 32 | frame.module, frame.kind);
}

/* NULL if the name is the base's. */
static uint32_t *first_with_name(const struct frames *frames, uint32_t name)
{
    return name < frames->base_names ? NULL
                                     : &frames->first_with_name.items[name - frames->base_names];
}

/* Among the table's own frames. */
static uint32_t find_frame(const struct frames *frames, struct frame frame)
{
    const uint32_t *first = first_with_name(frames, frame.name);
    if (first && (*first == NO_ID || is_frame(frames, *first, frame)))
        return *first;
    struct hash_probe probe = hash_probe(&frames->same_name, hash_frame(frame));
    uint32_t id = hash_next(&probe);
    while (id != NO_ID && !is_frame(frames, id, frame))
        id = hash_next(&probe);
    return id;
}

/* Only where no module is known must the name alone show that a function is the kernel's. */
static unsigned flags_of(struct frames *frames, struct frame frame)
{
    unsigned flags = frame_flags_of_name(frames_text(frames, frame.name), &frames->flag_index);
    bool has_module = frame.module != NO_ID;
    if (frame.kind == KIND_KERNEL ||
        (frame.kind == KIND_UNKNOWN && has_module &&
         frame_kind_of_module(frames_text(frames, frame.module)) == KIND_KERNEL))
        return flags | FRAME_KERNEL;
    return has_module ? frame_flags_outside_kernel(flags) : flags;
}

uint32_t frames_intern_frame(struct frames *frames, struct frame frame)
{
    uint32_t *first = first_with_name(frames, frame.name);
    uint32_t id = first ? NO_ID : find_frame(frames->base, frame);
    if (id >= frames->base_frames)
        id = find_frame(frames, frame);
    if (id != NO_ID)
        return id;

    id = frames_count(frames);
    frame.flags = flags_of(frames, frame);
    frames->all_flags |= frame.flags;
    frames->has_modules |= frame.module != NO_ID;
    ARRAY_PUSH(frames->list, frame);
    if (first && *first == NO_ID)
        *first = id;
    else
        hash_add(&frames->same_name, hash_frame(frame), id);
    return id;
}

uint32_t frames_add_copy(struct frames *frames, uint32_t frame)
{
    struct frame copy = *frames_at(frames, frame);
    ARRAY_PUSH(frames->list, copy);
    return frames_count(frames) - 1;
}

uint32_t frames_intern(struct frames *frames, struct span name, struct span module,
                       enum frame_kind kind)
{
    uint32_t module_name = module.length ? frames_intern_text(frames, module) : NO_ID;
    return frames_intern_frame(
        frames, (struct frame){frames_intern_text(frames, name), module_name, kind, 0});
}

static enum frame_kind kind_of_name(struct span name)
{
    switch (symbol_mark(name)) {
    case 'k':
        return KIND_KERNEL;
    case 'j':
    case '1':
        return KIND_JIT;
    case '0':
        return KIND_INTERPRETED;
    case 'i':
        return KIND_INLINED;
    case 'w':
        return KIND_WAKER;
    default:
        break;
    }
    bool address = span_starts(name, "0x") && span_all(span_from(name, 2), is_hex_digit);
    bool unknown =
        span_starts(name, "[") &&
        (span_starts(name, "[unknown") || span_contains(name, ".so") || span_starts(name, "[[") ||
         span_ends(name, ".map]") || span_contains(name, "+0x"));
    return address || unknown ? KIND_UNKNOWN : KIND_PROGRAM;
}

uint32_t frames_intern_name(struct frames *frames, struct span name)
{
    return frames_intern_frame(
        frames, (struct frame){frames_intern_text(frames, name), NO_ID, kind_of_name(name), 0});
}

struct span frames_module(const struct frames *frames, uint32_t frame)
{
    uint32_t module = frames_at(frames, frame)->module;
    return module == NO_ID ? SPAN("") : frames_text(frames, module);
}

/* Bracketed names are the kernel and its modules, except for these. */
static bool is_user_mapping(struct span path)
{
    static const char *const prefixes[] = {
        UNKNOWN_NAME, "[vdso",    "[vsyscall]", "[vvar",     "[heap]", "[stack",
        "[anon",      "[uprobes", "[sigpage]",  "[vectors]", "[JIT ",
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (span_starts(path, prefixes[i]))
            return true;
    }
    return false;
}

static bool is_kernel_file(struct span file)
{
    if (span_ends(file, "vmlinux") || span_starts(file, "vmlinux-"))
        return true;
    return span_ends(file, ".ko") || span_ends(file, ".ko.gz") || span_ends(file, ".ko.xz") ||
           span_ends(file, ".ko.zst");
}

static bool is_jit_file(struct span file)
{
    if (span_starts(file, "jitted-") && span_ends(file, ".so"))
        return true;
    return span_drop_prefix(&file, "perf-") && span_drop_suffix(&file, ".map") &&
           span_all(file, is_digit);
}

enum frame_kind frame_kind_of_module(struct span path)
{
    struct span file = span_basename(path);
    if (span_starts(path, "["))
        return is_user_mapping(path) ? KIND_LIBRARY : KIND_KERNEL;
    if (is_kernel_file(file))
        return KIND_KERNEL;
    if (is_jit_file(file))
        return KIND_JIT;
    bool shared =
        span_ends(file, ".so") || span_contains(file, ".so.") || span_ends(file, ".dylib");
    return shared ? KIND_LIBRARY : KIND_PROGRAM;
}

const char *frame_kind_name(enum frame_kind kind)
{
    static const char *const names[KIND_COUNT] = {
        [KIND_PROGRAM] = "program", [KIND_LIBRARY] = "library",         [KIND_KERNEL] = "kernel",
        [KIND_JIT] = "JIT",         [KIND_INTERPRETED] = "interpreted", [KIND_INLINED] = "inlined",
        [KIND_WAKER] = "waker",     [KIND_UNKNOWN] = "unknown",         [KIND_PROCESS] = "process",
    };
    return names[kind];
}
