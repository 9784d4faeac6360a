#include "query/compare/pairing.h"

#include "model/symbol.h"

/* A stray sample of perf or of a shell does not make a side more than one program. */
#define STRAY_SHARE 0.02

/* The letters that two programs' names must start with alike, for those to stand for both. */
#define LEAST_STEM 3

/* A frame at the base of some stacks. */
struct root {
    uint32_t stack;
    uint32_t frame;
    double weight[SIDES];
};

struct pairing {
    struct shape *shape;
    const struct profile *profile;
    const struct selection *selection;
    ARRAY(struct root) roots;
    double total[SIDES];
    struct buffer name;
};

static void rename_frame(struct shape *shape, uint32_t frame, struct span name, struct span module)
{
    struct frames *frames = shape->frames;
    uint32_t now = shape->frame_of[frame];
    if (!span_equal(name, frames_name(frames, now)) ||
        !span_equal(module, frames_module(frames, now)))
        shape->frame_of[frame] = frames_intern(frames, name, module, frames_at(frames, now)->kind);
}

void pairing_strip_hex(struct shape *shape)
{
    const struct frames *frames = shape->frames;
    struct buffer name = {0};
    for (uint32_t frame = ROOT_FRAME + 1; frame < shape->frame_count; frame++) {
        struct span rest = frames_name(frames, shape->frame_of[frame]);
        name.length = 0;
        for (size_t at; (at = span_find(rest, "0x")) != NOT_FOUND;) {
            size_t digits = span_count(span_from(rest, at + 2), is_hex_digit);
            buffer_append(&name, span_head(rest, at + 2));
            buffer_add(&name, digits ? "..." : "");
            rest = span_from(rest, at + 2 + digits);
        }
        /* --addrs writes "[module <address>]". */
        size_t address = span_ends(rest, ">]") ? span_find(rest, " <") : NOT_FOUND;
        buffer_append(&name, span_head(rest, address));
        buffer_add(&name, address == NOT_FOUND ? "" : "]");
        rename_frame(shape, frame, buffer_span(&name),
                     frames_module(frames, shape->frame_of[frame]));
    }
    buffer_free(&name);
}

/* Ids and suffixes */

static bool is_id_byte(char c)
{
    return is_hex_digit(c) || c == 'x' || c == ':';
}

/* Appends `name` without the id that profilers put in the frames of processes and threads. */
static bool append_without_id(struct buffer *out, struct span name)
{
    static const struct {
        const char *start; /* of the name */
        const char *before_id;
    } forms[] = {
        {"[", " tid="},                                     /* async-profiler */
        {"[perf-", "[perf"},                                /* an unknown symbol in a JIT map */
        {"[jitted-", "[jitted"},  {"process ", "process "}, /* py-spy */
        {"thread (", "thread ("}, {"Thread_", "Thread_"},   /* macOS sample */
        {"Process ", "Process "}, {" Thread ", " Thread "}, /* py-spy's speedscope files */
        {"Thread ", "Thread "},   {"Thread (", "Thread ("}, /* the same; dotnet-trace */
    };
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        size_t at =
            span_starts(name, forms[i].start) ? span_find(name, forms[i].before_id) : NOT_FOUND;
        if (at == NOT_FOUND)
            continue;
        at += strlen(forms[i].before_id);
        struct span rest = span_from(name, at);
        while (span_drop_prefix(&rest, "-") || (rest.length && is_digit(rest.data[0])))
            rest =
                span_from(rest, span_count(rest, span_starts(rest, "0x") ? is_id_byte : is_digit));
        if (at + rest.length == name.length)
            continue;
        buffer_append(out, span_head(name, at));
        buffer_add(out, "*");
        name = rest;
        found = true;
    }
    buffer_append(out, found ? name : SPAN(""));
    return found;
}

/* Austin's "P310" and "T0:310". */
static bool is_bare_id(struct span name)
{
    if (span_drop_prefix(&name, "P"))
        return name.length > 1 && span_all(name, is_digit);
    return span_drop_prefix(&name, "T") && span_contains(name, ":") && span_all(name, is_id_byte);
}

static void strip_names(struct pairing *pairing)
{
    struct frames *frames = pairing->shape->frames;
    struct buffer *out = &pairing->name;
    for (uint32_t frame = ROOT_FRAME + 1; frame < pairing->shape->frame_count; frame++) {
        uint32_t now = pairing->shape->frame_of[frame];
        struct span name = frames_name(frames, now);
        struct span bare = symbol_unmarked(name);
        out->length = 0;
        if (frames_at(frames, now)->kind == KIND_UNKNOWN && span_contains(name, "+0x")) {
            /* Where a nameless function starts differs from build to build. */
            buffer_printf(out, "%.*s]", SPAN_ARGS(span_head(name, span_find(name, "+0x"))));
        } else if (is_bare_id(name)) {
            buffer_printf(out, "%c*", name.data[0]);
        } else if (!append_without_id(out, name)) {
            buffer_append(out, symbol_without_suffixes(bare));
            buffer_append(out, span_from(name, bare.length));
        }
        rename_frame(pairing->shape, frame, buffer_span(out), frames_module(frames, now));
    }
}

/* Processes */

static void weigh_roots(struct pairing *pairing)
{
    const struct profile *profile = pairing->profile;
    uint32_t *root_of = allocate(stacks_count(&profile->stacks), sizeof *root_of);
    for (uint32_t id = ROOT_STACK + 1; id < stacks_count(&profile->stacks); id++) {
        const struct stack_node *node = stacks_at(&profile->stacks, id);
        root_of[id] =
            node->parent == ROOT_STACK ? (uint32_t)pairing->roots.count : root_of[node->parent];
        if (node->parent == ROOT_STACK)
            ARRAY_PUSH(pairing->roots, (struct root){.stack = id, .frame = node->label});
    }
    for (struct selected at = {0}; selection_next(pairing->selection, &at);) {
        if (at.sample->stack == ROOT_STACK)
            continue;
        pairing->roots.items[root_of[at.sample->stack]].weight[at.side] +=
            (double)at.sample->weight;
        pairing->total[at.side] += (double)at.sample->weight;
    }
    free(root_of);
}

static const struct frame *frame_of_root(const struct pairing *pairing, const struct root *root)
{
    return frames_at(pairing->shape->frames, pairing->shape->frame_of[root->frame]);
}

static bool is_id_part(char c)
{
    return is_digit(c) || c == '?' || c == '/';
}

/* --pid and --tid write "comm-12" and "comm-12/34". One that both sides have is a name. */
static void strip_process_ids(struct pairing *pairing)
{
    struct frames *frames = pairing->shape->frames;
    for (size_t i = 0; i < pairing->roots.count; i++) {
        const struct root *root = &pairing->roots.items[i];
        struct span name = frames_text(frames, frame_of_root(pairing, root)->name);
        size_t dash = span_find_last_byte(name, '-');
        bool shared = root->weight[SIDE_MAIN] > 0 && root->weight[SIDE_BASE] > 0;
        if (dash != NOT_FOUND && dash > 0 && !shared &&
            span_all(span_from(name, dash + 1), is_id_part))
            rename_frame(pairing->shape, root->frame, span_head(name, dash), SPAN(""));
    }
}

/* Boyer and Moore's majority vote among the pids of one input. */
struct vote {
    int64_t pid;
    double lead;
    double weight;
    double total;
};

/* The first round finds the only pid that can hold a majority, and the second weighs it. */
static void count_votes(const struct pairing *pairing, struct vote *votes, bool second_round)
{
    const struct profile *profile = pairing->profile;
    for (struct selected at = {0}; selection_next(pairing->selection, &at);) {
        const struct sample *sample = at.sample;
        struct vote *vote = &votes[profile->series.items[sample->series].input];
        int64_t pid = sample->thread == NO_ID ? NO_PID : profile->threads.items[sample->thread].pid;
        double weight = (double)sample->weight;
        if (second_round) {
            vote->total += weight;
            vote->weight += pid == vote->pid ? weight : 0;
        } else if ((vote->lead += pid == vote->pid ? weight : -weight) < 0) {
            *vote = (struct vote){.pid = pid, .lead = -vote->lead};
        }
    }
}

/* Whether, as far as pids tell, each input is one process. */
static bool has_single_processes(const struct pairing *pairing)
{
    size_t count = pairing->profile->inputs.count;
    struct vote *votes = allocate(count, sizeof *votes);
    count_votes(pairing, votes, false);
    count_votes(pairing, votes, true);
    bool single = true;
    for (size_t i = 0; i < count; i++)
        single = single && votes[i].weight >= votes[i].total * (1 - STRAY_SHARE);
    free(votes);
    return single;
}

/* In folded stacks a root may be a function; a process is known by what it starts with. */
static bool starts_a_program(const struct pairing *pairing, const struct root *root)
{
    return profile_stack_calls(pairing->profile, root->stack,
                               FRAME_STARTUP | FRAME_MAIN | FRAME_UNKNOWN | FRAME_NAMELESS_LIBRARY);
}

/* The name of the one process that only this side has, or NO_ID. Named threads are on both. */
static uint32_t lone_process(const struct pairing *pairing, enum side side)
{
    uint32_t name_count = frames_name_count(pairing->shape->frames);
    double(*weight)[SIDES] = allocate(name_count, sizeof *weight);
    for (size_t i = 0; i < pairing->roots.count; i++) {
        const struct root *root = &pairing->roots.items[i];
        for (enum side each = SIDE_MAIN; each < SIDES; each++)
            weight[frame_of_root(pairing, root)->name][each] += root->weight[each];
    }
    uint32_t found = NO_ID;
    bool several = false;
    for (size_t i = 0; i < pairing->roots.count; i++) {
        const struct root *root = &pairing->roots.items[i];
        const struct frame *frame = frame_of_root(pairing, root);
        double own = weight[frame->name][side];
        if (weight[frame->name][!side] > 0 || own <= pairing->total[side] * STRAY_SHARE)
            continue;
        bool is_all = own == pairing->total[side] &&
                      stacks_at(&pairing->profile->stacks, root->stack)->first_child != ROOT_STACK;
        several = several || (found != NO_ID && found != frame->name);
        if (frame->kind == KIND_PROCESS || is_all || starts_a_program(pairing, root))
            found = frame->name;
    }
    free(weight);
    return several ? NO_ID : found;
}

/* The program's name is also its module's, and stands in brackets for its unknown symbols. */
static void rename_program(struct pairing *pairing, struct span old, struct span paired,
                           struct span paired_module)
{
    struct frames *frames = pairing->shape->frames;
    struct buffer unknown = {0};
    buffer_printf(&unknown, "[%.*s]", SPAN_ARGS(paired_module));
    for (uint32_t frame = ROOT_FRAME + 1; frame < pairing->shape->frame_count; frame++) {
        struct span name = frames_name(frames, pairing->shape->frame_of[frame]);
        struct span module = frames_module(frames, pairing->shape->frame_of[frame]);
        struct span inside = name;
        if (span_drop_prefix(&inside, "[") && span_drop_suffix(&inside, "]") &&
            span_equal(inside, old))
            name = buffer_span(&unknown);
        rename_frame(pairing->shape, frame, name, span_equal(module, old) ? paired_module : module);
    }
    for (size_t i = 0; i < pairing->roots.count; i++) {
        uint32_t frame = pairing->roots.items[i].frame;
        if (span_equal(frames_name(frames, pairing->shape->frame_of[frame]), old))
            pairing->shape->frame_of[frame] = frames_intern(frames, paired, SPAN(""), KIND_PROCESS);
    }
    buffer_free(&unknown);
}

/* A module is named on every row of a table, so it is short: "robot_*", or else the new name. */
static void append_paired_module(struct buffer *out, struct span old, struct span new)
{
    size_t shared = 0;
    while (shared < MIN(old.length, new.length) && old.data[shared] == new.data[shared] &&
           (uint8_t)old.data[shared] < 0x80)
        shared++;
    buffer_append(out, shared < LEAST_STEM ? new : span_head(new, shared));
    buffer_add(out, shared < LEAST_STEM ? "" : "*");
}

static void pair_programs(struct pairing *pairing)
{
    uint32_t before = lone_process(pairing, SIDE_BASE);
    uint32_t after = lone_process(pairing, SIDE_MAIN);
    if (before == NO_ID || after == NO_ID || !has_single_processes(pairing))
        return;
    struct span old = frames_text(pairing->shape->frames, before);
    struct span new = frames_text(pairing->shape->frames, after);
    buffer_set(&pairing->name, old);
    buffer_add(&pairing->name, "→");
    buffer_append(&pairing->name, new);
    struct buffer module = {0};
    append_paired_module(&module, old, new);
    rename_program(pairing, old, buffer_span(&pairing->name), buffer_span(&module));
    rename_program(pairing, new, buffer_span(&pairing->name), buffer_span(&module));
    buffer_free(&module);
}

void pairing_apply(struct shape *shape, const struct selection *selection)
{
    struct pairing pairing = {
        .shape = shape, .profile = selection->profile, .selection = selection};
    strip_names(&pairing);
    /* Two time ranges of one recording have the same processes under the same names. */
    if (!selection->one_recording) {
        weigh_roots(&pairing);
        strip_process_ids(&pairing);
        pair_programs(&pairing);
    }
    ARRAY_FREE(pairing.roots);
    buffer_free(&pairing.name);
}
