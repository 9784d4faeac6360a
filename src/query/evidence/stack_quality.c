#include "query/evidence/stack_quality.h"

/* kernel.perf_event_max_stack, unless it has been raised. */
#define PERF_DEPTH_LIMIT 127U

enum mark {
    ENDS_UNKNOWN = 1 << 0,
    MARKED_CUT = 1 << 1,
    IN_PYTHON = 1 << 2,
    NAMES_PYTHON = 1 << 3,
    ROOTLESS = 1 << 4,   /* it starts at no known address, nor just before a thread's first frame */
    ONE_PLACED = 1 << 5, /* user frame, whose module is known */
    TWO_PLACED = 1 << 6,
    HAS_NAMELESS = 1 << 7,
};

/* What a stack holds. Inlined and process frames do not count. */
struct traits {
    uint16_t depth;
    uint16_t user_depth;
    uint8_t marks;
    uint8_t runtime; /* the last that a frame belongs to */
};

/* What a frame adds to a stack. */
struct addition {
    uint8_t marks;
    uint8_t runtime;
    bool counts;
    bool is_user;
    bool is_placed;
    bool is_startup;
};

static uint32_t module_name(const struct frames *frames, uint32_t frame)
{
    uint32_t module = frames_at(frames, frame)->module;
    return module == NO_ID ? ROOT_NAME : module;
}

static struct addition addition_of(const struct frames *frames, uint32_t id)
{
    const struct frame *frame = frames_at(frames, id);
    bool is_process = frame->kind == KIND_PROCESS;
    return (struct addition){
        .marks = (uint8_t)((frame->kind == KIND_UNKNOWN ? ENDS_UNKNOWN : 0) |
                           (frame->flags & FRAME_TRUNCATED ? MARKED_CUT : 0) |
                           (frame->flags & FRAME_INTERPRETER ? IN_PYTHON : 0) |
                           (frame->flags & FRAME_SCRIPT ? NAMES_PYTHON : 0)),
        .runtime = (uint8_t)runtime_named(is_process ? frames_name(frames, id)
                                                     : frames_module(frames, id)),
        .counts = !is_process && frame->kind != KIND_INLINED,
        .is_user = !(frame->flags & FRAME_KERNEL),
        /* An unwinder without frame pointers makes up callers that lie in no module. */
        .is_placed = frame->kind != KIND_UNKNOWN || frame->module != NO_ID,
        .is_startup = frame->flags & FRAME_STARTUP,
    };
}

static void extend(struct traits *traits, const struct addition *frame)
{
    traits->marks = (uint8_t)((traits->marks & ~ENDS_UNKNOWN) | frame->marks);
    if (frame->runtime)
        traits->runtime = frame->runtime;
    if (!frame->counts || traits->depth == UINT16_MAX)
        return;
    traits->depth++;
    if (!frame->is_user)
        return;
    traits->user_depth++;
    if (traits->marks & TWO_PLACED)
        return;
    if (traits->user_depth == 1 && !frame->is_placed)
        traits->marks |= ROOTLESS;
    else if (traits->user_depth == 2 && frame->is_startup)
        traits->marks &= (uint8_t)~ROOTLESS;
    if (frame->is_placed)
        traits->marks |= traits->marks & ONE_PLACED ? TWO_PLACED : ONE_PLACED;
}

static struct traits *find_traits(const struct profile *profile)
{
    struct addition *additions = allocate(frames_count(&profile->frames), sizeof *additions);
    for (uint32_t id = 0; id < frames_count(&profile->frames); id++)
        additions[id] = addition_of(&profile->frames, id);
    uint32_t count = stacks_count(&profile->stacks);
    const struct stack_node *nodes = stacks_at(&profile->stacks, ROOT_STACK);
    struct traits *traits = allocate(count, sizeof *traits);
    for (uint32_t id = ROOT_STACK + 1; id < count; id++) {
        traits[id] = traits[nodes[id].parent];
        extend(&traits[id], &additions[nodes[id].label]);
    }
    free(additions);
    return traits;
}

/* What the stacks of the chosen events hold. The profile has those of unused inputs too. */
struct usage {
    uint32_t deepest;  /* in user frames */
    bool *has_symbols; /* by module: whether a function of that program is named */
};

static bool may_have_unmarked_cuts(const struct selection *selection)
{
    for (size_t i = 0; i < selection->inputs.count; i++) {
        if (selection_input(selection, i)->recording.stacks.callers == CALLERS_UNCHECKED)
            return true;
    }
    return false;
}

/* It is left empty where nothing depends on it. Also marks the modules in `is_used`. */
static struct usage find_usage(const struct selection *selection, const struct traits *traits,
                               bool *is_used)
{
    const struct stacks *stacks = &selection->profile->stacks;
    const struct frames *frames = &selection->profile->frames;
    struct usage usage = {0, allocate(frames_name_count(frames), sizeof(bool))};
    if (!frames->has_modules && !may_have_unmarked_cuts(selection))
        return usage;
    bool *used_stack = allocate(stacks_count(stacks), sizeof *used_stack);
    bool *used_frame = allocate(frames_count(frames), sizeof *used_frame);
    for (struct selected at = {0}; selection_next(selection, &at);)
        used_stack[at.sample->stack] = true;
    for (uint32_t id = stacks_count(stacks) - 1; id > ROOT_STACK; id--) {
        if (!used_stack[id])
            continue;
        used_stack[stacks_at(stacks, id)->parent] = true;
        used_frame[stacks_at(stacks, id)->label] = true;
        usage.deepest = MAX(usage.deepest, traits[id].user_depth);
    }
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        const struct frame *frame = frames_at(frames, id);
        if (!used_frame[id] || frame->module == NO_ID)
            continue;
        is_used[frame->module] = true;
        usage.has_symbols[frame->module] |= frame->kind == KIND_PROGRAM;
    }
    free(used_stack);
    free(used_frame);
    return usage;
}

/* A raised limit shows as a deepest stack of a round size. Returns 0 if none was reached. */
static uint32_t find_depth_limit(uint32_t deepest)
{
    bool round = (deepest & (deepest + 1)) == 0 || (deepest & (deepest - 1)) == 0;
    if (deepest <= PERF_DEPTH_LIMIT)
        return PERF_DEPTH_LIMIT;
    return round ? deepest : 0;
}

/* Blames a missing symbol at the leaf; or in the program itself, where it hides who calls. */
static void blame_unknown(struct stack_quality *quality, const struct stacks *stacks,
                          const bool *is_nameless, uint32_t stack, struct traits traits,
                          double weight)
{
    if (traits.marks & ENDS_UNKNOWN) {
        quality->unknown += weight;
        quality->obscured[stacks_at(stacks, stack)->label] += weight;
    } else if (traits.marks & HAS_NAMELESS) {
        while (!is_nameless[stacks_at(stacks, stack)->label])
            stack = stacks_at(stacks, stack)->parent;
        quality->obscured[stacks_at(stacks, stack)->label] += weight;
    }
}

/* By frame, whether it lies in a program that has no symbol. Marks the stacks that hold one. */
static bool *find_nameless(const struct profile *profile, const bool *has_symbols,
                           struct traits *traits)
{
    const struct frames *frames = &profile->frames;
    bool *is_nameless = allocate(frames_count(frames), sizeof *is_nameless);
    bool any = false;
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        const struct frame *frame = frames_at(frames, id);
        is_nameless[id] = frame->kind == KIND_UNKNOWN && frame->module != NO_ID &&
                          !has_symbols[frame->module] &&
                          frame_kind_of_module(frames_module(frames, id)) == KIND_PROGRAM;
        any = any || is_nameless[id];
    }
    for (uint32_t id = ROOT_STACK + 1; any && id < stacks_count(&profile->stacks); id++) {
        const struct stack_node *node = stacks_at(&profile->stacks, id);
        if (is_nameless[node->label] || traits[node->parent].marks & HAS_NAMELESS)
            traits[id].marks |= HAS_NAMELESS;
    }
    return is_nameless;
}

/* DWARF unwinding works on a copy of the top of the stack, and ends where that does. */
static bool outgrew_its_copy(const struct recording *recording, struct traits traits)
{
    return traits.marks & ROOTLESS && traits.marks & TWO_PLACED && recording->stacks.copy_size;
}

static void add_stack(struct stack_quality *quality, const struct recording *recording,
                      struct traits traits, uint32_t limit, double weight)
{
    enum callers callers = recording->stacks.callers;
    bool guess = callers == CALLERS_UNCHECKED;
    bool at_limit = guess && limit && (traits.depth == limit || traits.user_depth == limit);
    bool outgrown = guess && !at_limit && outgrew_its_copy(recording, traits);
    if (callers != CALLERS_GIVEN || traits.marks & MARKED_CUT)
        quality->knows_cuts = true;
    if (at_limit || outgrown || traits.marks & MARKED_CUT)
        quality->cut += weight;
    if (outgrown)
        quality->outgrown += weight;
    if (at_limit)
        quality->depth_limit = limit;
    if ((traits.marks & (IN_PYTHON | NAMES_PYTHON)) == IN_PYTHON && recording_is_native(recording))
        quality->interpreted += weight;
    if ((callers == CALLERS_NOT_RECORDED || callers == CALLERS_LEFT_OUT) && traits.depth <= 1)
        quality->stackless += weight;
    else if (guess && traits.user_depth > 0 && !(traits.marks & TWO_PLACED))
        quality->shallow += weight;
}

/* The first that is known; or ROOT_NAME. */
static uint32_t outer_module(const struct profile *profile, uint32_t stack)
{
    uint32_t outer = ROOT_NAME;
    for (; stack != ROOT_STACK; stack = stacks_at(&profile->stacks, stack)->parent) {
        uint32_t module =
            frames_at(&profile->frames, stacks_at(&profile->stacks, stack)->label)->module;
        outer = module == NO_ID ? outer : module;
    }
    return outer;
}

static void note_modules(struct stack_quality *quality, const struct profile *profile,
                         uint32_t stack, struct traits traits, double weight)
{
    uint32_t inner = module_name(&profile->frames, stacks_at(&profile->stacks, stack)->label);
    quality->ending_in[inner] += weight;
    if (traits.marks & IN_PYTHON && traits.marks & NAMES_PYTHON)
        quality->names_python = true;
    if (!(traits.marks & MARKED_CUT) && traits.runtime == RUNTIME_NONE)
        return;
    uint32_t outer = outer_module(profile, stack);
    quality->cut_in[outer] += traits.marks & MARKED_CUT ? weight : 0;
    if (traits.runtime == RUNTIME_NONE)
        return;
    quality->runtime_of[outer] = traits.runtime;
    quality->runtime_of[inner] = traits.runtime;
}

static bool is_current(const struct stack_quality *quality, const struct selection *selection)
{
    /* Which blocks count depends on the event and on the time range. */
    bool current = quality->obscured && !selection->block_event &&
                   quality->revision == selection->profile->revision &&
                   quality->frame_count == frames_count(&selection->profile->frames) &&
                   quality->series_count == selection->series_count;
    for (size_t i = 0; current && i < selection->series_count; i++)
        current = quality->chosen[i] == series_is_chosen(&selection->series[i]);
    return current;
}

static void reset(struct stack_quality *quality, const struct selection *selection)
{
    stack_quality_free(quality);
    quality->revision = selection->profile->revision;
    quality->frame_count = frames_count(&selection->profile->frames);
    quality->obscured = allocate(quality->frame_count, sizeof *quality->obscured);
    quality->name_count = frames_name_count(&selection->profile->frames);
    quality->cut_in = allocate(quality->name_count, sizeof *quality->cut_in);
    quality->ending_in = allocate(quality->name_count, sizeof *quality->ending_in);
    quality->is_used = allocate(quality->name_count, sizeof *quality->is_used);
    quality->runtime_of = allocate(quality->name_count, sizeof *quality->runtime_of);
    quality->series_count = selection->series_count;
    quality->chosen = allocate(selection->series_count, sizeof *quality->chosen);
    for (size_t i = 0; i < selection->series_count; i++)
        quality->chosen[i] = series_is_chosen(&selection->series[i]);
}

void stack_quality_measure(struct stack_quality *quality, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    if (is_current(quality, selection))
        return;
    reset(quality, selection);
    struct traits *traits = find_traits(profile);
    struct usage usage = find_usage(selection, traits, quality->is_used);
    bool *is_nameless = find_nameless(profile, usage.has_symbols, traits);
    uint32_t limit = find_depth_limit(usage.deepest);
    free(usage.has_symbols);

    for (struct selected at = {0}; selection_next(selection, &at);) {
        const struct sample *sample = at.sample;
        double weight = (double)selection_weight(selection, sample);
        quality->total += weight;
        quality->idle += selection_is_idle(selection, sample) ? weight : 0;
        blame_unknown(quality, &profile->stacks, is_nameless, sample->stack, traits[sample->stack],
                      weight);
        note_modules(quality, profile, sample->stack, traits[sample->stack], weight);
        const struct input *input =
            &profile->inputs.items[profile->series.items[sample->series].input];
        add_stack(quality, &input->recording, traits[sample->stack], limit, weight);
    }
    free(traits);
    free(is_nameless);
}

void stack_quality_free(struct stack_quality *quality)
{
    free(quality->obscured);
    free(quality->cut_in);
    free(quality->ending_in);
    free(quality->is_used);
    free(quality->runtime_of);
    free(quality->chosen);
    *quality = (struct stack_quality){0};
}
