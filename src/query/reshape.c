#include "query/reshape.h"

#include "model/symbol.h"
#include "query/pattern.h"

#define REPORT_EVERY 16U
#define MATCHING_SHARE 0.2 /* of a whole analysis */

void shape_init(struct shape *shape, const struct stacks *stacks, struct frames *frames)
{
    uint32_t count = stacks_count(stacks);
    *shape = (struct shape){
        .stacks = stacks,
        .frames = frames,
        .frame_of = allocate(frames_count(frames), sizeof *shape->frame_of),
        .frame_count = frames_count(frames),
        .stack_count = count,
        .hidden = allocate(count, sizeof *shape->hidden),
        .dropped_by = allocate(count, sizeof *shape->dropped_by),
    };
    for (uint32_t frame = 0; frame < shape->frame_count; frame++)
        shape->frame_of[frame] = frame;
}

void shape_free(struct shape *shape)
{
    free(shape->frame_of);
    free(shape->hidden);
    free(shape->dropped_by);
    free(shape->end);
    free(shape->caller);
}

/* By frame, whether its present name matches. NULL on failure. */
static bool *match_frames(const struct shape *shape, struct step step, struct progress *progress,
                          struct error *error)
{
    struct pattern *pattern = pattern_compile(step.pattern, PATTERN_FILTER, error);
    bool *matches = allocate(shape->frame_count, sizeof *matches);
    bool stopped = false;
    for (uint32_t frame = ROOT_FRAME + 1; pattern && frame < shape->frame_count && !stopped;
         frame++) {
        matches[frame] =
            pattern_matches(pattern, frames_name(shape->frames, shape->frame_of[frame]));
        stopped =
            frame % REPORT_EVERY == 0 &&
            !progress_report(progress, MATCHING_SHARE * frame / (double)shape->frame_count, error);
    }
    bool failed = !pattern || pattern_gave_up(pattern, error);
    if (failed)
        error_locate(error, "--%s", step_name(step.kind));
    pattern_free(pattern);
    if (!failed && !stopped)
        return matches;
    free(matches);
    return NULL;
}

/* By stack, its innermost matching node that is not hidden, or ROOT_STACK. */
static uint32_t *find_innermost(const struct shape *shape, const struct stacks *stacks,
                                const bool *matches)
{
    uint32_t *innermost = allocate(stacks_count(stacks), sizeof *innermost);
    for (uint32_t id = 1; id < stacks_count(stacks); id++) {
        const struct stack_node *node = stacks_at(stacks, id);
        innermost[id] =
            matches[node->label] && !shape->hidden[id] ? id : innermost[shape_caller(shape, id)];
    }
    return innermost;
}

/* In reversed stacks, the outermost match is the innermost one, and what precedes it is callees. */
static void cut_callees(struct shape *shape, uint32_t count, const uint32_t *innermost)
{
    uint32_t *end = allocate(count, sizeof *end);
    for (uint32_t id = 0; id < count; id++)
        end[id] = innermost[shape_end(shape, id)];
    free(shape->end);
    shape->end = end;
}

static void filter(struct shape *shape, enum step_kind kind, const bool *matches,
                   uint8_t step_number)
{
    const struct stacks *stacks = shape->stacks;
    uint32_t count = stacks_count(stacks);
    if (kind == STEP_HIDE) {
        for (uint32_t id = 1; id < count; id++)
            shape->hidden[id] = shape->hidden[id] || matches[stacks_at(stacks, id)->label];
        return;
    }
    uint32_t *innermost = find_innermost(shape, stacks, matches);
    for (uint32_t id = 0; id < count; id++) {
        bool has_match = innermost[shape_end(shape, id)] != ROOT_STACK;
        if (has_match == (kind == STEP_IGNORE) && !shape->dropped_by[id])
            shape->dropped_by[id] = step_number;
        if (kind == STEP_SHOW_FROM && !shape->reversed && id && innermost[id] == ROOT_STACK)
            shape->hidden[id] = true;
    }
    if (kind == STEP_SHOW_FROM && shape->reversed)
        cut_callees(shape, count, innermost);
    free(innermost);
}

static void collapse_repeats(struct shape *shape)
{
    const struct stacks *stacks = shape->stacks;
    uint32_t *last_name = allocate(stacks_count(stacks), sizeof *last_name);
    for (uint32_t id = 1; id < stacks_count(stacks); id++) {
        const struct stack_node *node = stacks_at(stacks, id);
        uint32_t name = frames_at(shape->frames, shape->frame_of[node->label])->name;
        shape->hidden[id] = shape->hidden[id] || name == last_name[shape_caller(shape, id)];
        last_name[id] = shape->hidden[id] ? last_name[shape_caller(shape, id)] : name;
    }
    free(last_name);
}

/* The frame that stands for the module of `id`; NO_ID if it belongs to its caller's module. */
static uint32_t module_frame(struct frames *frames, uint32_t id, struct buffer *name)
{
    struct frame frame = *frames_at(frames, id);
    struct span module = frames_module(frames, id);
    if (frame.kind == KIND_PROCESS || frame.flags & FRAME_TRUNCATED)
        return id;
    if (frame.kind == KIND_INLINED && module.length == 0)
        return NO_ID;
    enum frame_kind kind = module.length ? frame_kind_of_module(module) : frame.kind;
    /* Brackets keep the module "robot" apart from the process "robot". */
    name->length = 0;
    if (module.length == 0)
        buffer_printf(name, "[%s]", frame_kind_name(kind == KIND_PROGRAM ? KIND_UNKNOWN : kind));
    else
        buffer_printf(name, module.data[0] == '[' ? "%.*s" : "[%.*s]", SPAN_ARGS(module));
    buffer_replace(name, ';', ':');
    return frames_intern(frames, buffer_span(name), module, kind);
}

static void group_by_module(struct shape *shape)
{
    struct buffer name = {0};
    bool *merges = allocate(shape->frame_count, sizeof *merges);
    for (uint32_t frame = 0; frame < shape->frame_count; frame++) {
        uint32_t module = module_frame(shape->frames, shape->frame_of[frame], &name);
        merges[frame] = module == NO_ID;
        shape->frame_of[frame] = merges[frame] ? shape->frame_of[frame] : module;
    }
    filter(shape, STEP_HIDE, merges, 0);
    collapse_repeats(shape);
    free(merges);
    buffer_free(&name);
}

static void merge_lines(struct shape *shape)
{
    struct buffer name = {0};
    for (size_t id = ROOT_FRAME + 1; id < shape->frame_count; id++) {
        struct frame frame = *frames_at(shape->frames, shape->frame_of[id]);
        struct named_line named;
        if (!symbol_has_line(frames_text(shape->frames, frame.name), &named))
            continue;
        buffer_set(&name, named.before);
        buffer_append(&name, named.after);
        frame.name = frames_intern_text(shape->frames, buffer_span(&name));
        shape->frame_of[id] = frames_intern_frame(shape->frames, frame);
    }
    buffer_free(&name);
}

/* Folded stacks do not mark a process, but a root that calls the start of a thread is one. */
static bool is_unmarked_process(const struct profile *profile, uint32_t stack)
{
    const struct stack_node *node = stacks_at(&profile->stacks, stack);
    return node->parent == ROOT_STACK &&
           frames_at(&profile->frames, node->label)->module == NO_ID &&
           profile_stack_calls(profile, stack, FRAME_STARTUP | FRAME_UNKNOWN | FRAME_KERNEL);
}

/*
 * Hides the system's frames. The outermost stays, for the stacks that have no other; the user's
 * frames beyond it are moved to its caller.
 */
static bool keep_own_code(struct shape *shape, struct ownership *ownership,
                          struct progress *progress, struct error *error)
{
    uint32_t count = stacks_count(shape->stacks);
    uint32_t *caller = allocate(count, sizeof *caller);
    uint32_t *stand_in =
        allocate(count, sizeof *stand_in); /* that outermost frame, or ROOT_STACK */
    bool *has_own = allocate(count, sizeof *has_own);
    bool ok = true;
    for (uint32_t id = ROOT_STACK + 1; id < count && ok; id++) {
        uint32_t parent = caller[id] = shape_caller(shape, id);
        enum owner owner = shape->hidden[id] || is_unmarked_process(ownership->profile, id)
                               ? OWNER_NOBODY
                               : ownership_of_stack(ownership, id);
        has_own[id] = has_own[parent] || owner == OWNER_USER;
        stand_in[id] = has_own[id] ? ROOT_STACK : stand_in[parent];
        if (owner == OWNER_USER && stand_in[parent])
            caller[id] = caller[stand_in[parent]];
        else if (owner == OWNER_SYSTEM && !has_own[id] && !stand_in[id])
            stand_in[id] = id;
        else if (owner == OWNER_SYSTEM)
            shape->hidden[id] = true;
        ok =
            id % REPORT_EVERY != 0 || progress_report(progress, MATCHING_SHARE * id / count, error);
    }
    free(shape->caller);
    shape->caller = caller;
    free(stand_in);
    free(has_own);
    return ok && own_matcher_check(&ownership->matcher, error);
}

bool shape_apply(struct shape *shape, const struct query *query, struct ownership *ownership,
                 struct progress *progress, struct error *error)
{
    for (size_t i = 0; i < query->step_count; i++) {
        struct step step = query->steps[i];
        if (step.kind == STEP_REVERSE) {
            shape->reversed = !shape->reversed;
        } else if (step.kind == STEP_COLLAPSE_RECURSION) {
            collapse_repeats(shape);
        } else if (step.kind == STEP_BY_MODULE) {
            group_by_module(shape);
        } else if (step.kind == STEP_MERGE_LINES) {
            merge_lines(shape);
        } else if (step.kind == STEP_OWN_CODE) {
            if (!keep_own_code(shape, ownership, progress, error))
                return false;
        } else {
            bool *matches = match_frames(shape, step, progress, error);
            if (!matches)
                return false;
            filter(shape, step.kind, matches, (uint8_t)(i + 1));
            free(matches);
        }
    }
    return true;
}

void shape_merge_junk(struct shape *shape)
{
    const struct stacks *stacks = shape->stacks;
    if (!(shape->frames->base->all_flags & FRAME_UNKNOWN))
        return;

    /* By stack: what its callees extend, and whether it has real code. */
    uint32_t *base = allocate(stacks_count(stacks), sizeof *base);
    bool *has_code = allocate(stacks_count(stacks), sizeof *has_code);
    bool *is_junk = allocate(stacks_count(stacks), sizeof *is_junk);
    shape->caller = allocate(stacks_count(stacks), sizeof *shape->caller);
    for (uint32_t id = ROOT_STACK + 1; id < stacks_count(stacks); id++) {
        uint32_t parent = stacks_at(stacks, id)->parent;
        const struct frame *frame = frames_at(shape->frames, stacks_at(stacks, id)->label);
        is_junk[id] = frame->flags & FRAME_UNKNOWN;
        has_code[id] = has_code[parent] || (!is_junk[id] && frame->kind != KIND_PROCESS);
        shape->caller[id] = is_junk[id] && is_junk[parent] ? shape->caller[parent] : base[parent];
        base[id] = is_junk[id] && !has_code[id] ? base[parent] : id;
    }
    free(base);
    free(has_code);
    free(is_junk);
}

void shape_name_processes_apart(struct shape *shape)
{
    enum {
        IN_A_MODULE = 1,
        IN_NONE = 2
    };
    struct frames *frames = shape->frames;
    if (!frames->base->has_modules)
        return;
    uint8_t *functions = allocate(frames_name_count(frames), sizeof *functions);
    for (size_t id = 0; id < shape->frame_count; id++) {
        const struct frame *frame = frames_at(frames, shape->frame_of[id]);
        if (frame->kind != KIND_PROCESS)
            functions[frame->name] |= frame->module == NO_ID ? IN_NONE : IN_A_MODULE;
    }
    struct buffer name = {0};
    for (size_t id = ROOT_FRAME + 1; id < shape->frame_count; id++) {
        const struct frame *frame = frames_at(frames, shape->frame_of[id]);
        /* One without a module may be this very process, in folded stacks. */
        if (frame->kind != KIND_PROCESS || functions[frame->name] != IN_A_MODULE ||
            frame->flags & FRAME_TRUNCATED)
            continue;
        buffer_set(&name, frames_text(frames, frame->name));
        buffer_add(&name, PROCESS_SUFFIX);
        shape->frame_of[id] = frames_intern(frames, buffer_span(&name), SPAN(""), KIND_PROCESS);
    }
    buffer_free(&name);
    free(functions);
}

uint32_t *shape_sole_names(const struct shape *shape)
{
    const struct frames *frames = shape->frames;
    bool hides = shape->caller || shape->stacks->locations.count ||
                 memchr(shape->hidden, true, stacks_count(shape->stacks)) != NULL;
    uint32_t *names = allocate(shape->frame_count, sizeof *names);
    uint32_t *bearers = allocate(frames_name_count(frames), sizeof *bearers);
    for (size_t frame = 0; frame < shape->frame_count; frame++) {
        names[frame] = frames_at(frames, shape->frame_of[frame])->name;
        bearers[names[frame]]++;
    }
    for (size_t frame = 0; frame < shape->frame_count; frame++)
        names[frame] = hides || bearers[names[frame]] > 1 ? NO_ID : names[frame];
    free(bearers);
    return names;
}
