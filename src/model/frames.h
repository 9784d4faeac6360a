/* The distinct frames of a profile. */
#ifndef NCFLAME_MODEL_FRAMES_H
#define NCFLAME_MODEL_FRAMES_H

#include "base/strings.h"
#include "model/frame_flags.h"

enum frame_kind {
    KIND_PROGRAM,
    KIND_LIBRARY,
    KIND_KERNEL,
    KIND_JIT,
    KIND_INTERPRETED,
    KIND_INLINED,
    KIND_WAKER,
    KIND_UNKNOWN, /* an address without a symbol */
    KIND_PROCESS, /* not code: a process, a thread, or the root */
    KIND_COUNT,
};

/* Frames merge, match and compare by name alone; the module and kind describe them. */
struct frame {
    uint32_t name;
    uint32_t module; /* a name too, without its folder; NO_ID if not known */
    enum frame_kind kind;
    unsigned flags; /* of enum frame_flag; interning sets them */
};

/* A table may extend a base, which it never changes: its own ids then follow those of the base. */
struct frames {
    const struct frames *base; /* or NULL */
    uint32_t base_names;       /* what the base gains later is not seen */
    uint32_t base_frames;
    unsigned all_flags; /* that any of its own frames has */
    bool has_modules;   /* any of them names one, which folded stacks never do */
    struct strings names;
    ARRAY(struct frame) list;
    ARRAY(uint32_t) first_with_name; /* by its own names */
    struct hash_index same_name;     /* the other frames; most names have only one */
    struct flag_index flag_index;
};

/* The frame at the base of every graph. No name in the input is ever its name. */
#define ROOT_FRAME 0U
#define ROOT_NAME 0U

void frames_init(struct frames *frames);
void frames_extend(struct frames *frames, const struct frames *base);
void frames_free(struct frames *frames);

static inline uint32_t frames_count(const struct frames *frames)
{
    return frames->base_frames + (uint32_t)frames->list.count;
}

static inline uint32_t frames_name_count(const struct frames *frames)
{
    return frames->base_names + strings_count(&frames->names);
}

/* The id of a name, or NO_ID. */
uint32_t frames_find_text(const struct frames *frames, struct span text);
uint32_t frames_intern_text(struct frames *frames, struct span text);

uint32_t frames_intern_frame(struct frames *frames, struct frame frame);

/* A frame like `frame`, which interning never returns. Frames merge by name all the same. */
uint32_t frames_add_copy(struct frames *frames, uint32_t frame);

/* `module` may be empty. */
uint32_t frames_intern(struct frames *frames, struct span name, struct span module,
                       enum frame_kind kind);

/* A frame of which only the name is known; its kind is read from marks such as "_[k]". */
uint32_t frames_intern_name(struct frames *frames, struct span name);

static inline const struct frame *frames_at(const struct frames *frames, uint32_t frame)
{
    return frame < frames->base_frames ? &frames->base->list.items[frame]
                                       : &frames->list.items[frame - frames->base_frames];
}

/* Whether a frame has any of these flags. */
static inline bool frames_has(const struct frames *frames, uint32_t frame, unsigned flags)
{
    return (frames_at(frames, frame)->flags & flags) != 0;
}

static inline struct span frames_text(const struct frames *frames, uint32_t name)
{
    return name < frames->base_names ? strings_text(&frames->base->names, name)
                                     : strings_text(&frames->names, name - frames->base_names);
}

static inline struct span frames_name(const struct frames *frames, uint32_t frame)
{
    return frames_text(frames, frames_at(frames, frame)->name);
}

/* Empty if it is not known. */
struct span frames_module(const struct frames *frames, uint32_t frame);

/* The kind of the code in a module, judged by its path. */
enum frame_kind frame_kind_of_module(struct span path);

const char *frame_kind_name(enum frame_kind kind);

/* Gives names the ids that their texts have in another table, which gains those it lacks. */
struct name_map {
    const struct frames *from;
    struct frames *to;
};

/* ROOT_NAME and NO_ID stay as they are. */
void name_map_apply(const struct name_map *map, uint32_t *name);

#endif
