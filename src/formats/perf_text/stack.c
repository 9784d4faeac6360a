#include "formats/perf_text/stack.h"

enum {
    ADDRESS_END = 17,
    BATCH = 32,
    SHALLOW = 8, /* so few frames are followed through the tree sooner than they are looked up */
};

/* Keeps the hashes of different things apart. For a JVM, each takes the number after its own. */
enum hash_domain {
    WHOLE_LINE = 0,
    AFTER_ADDRESS = 2,
    SYMBOL = 4,
    MODULE = 6,
};

static struct wide hash_of(const struct perf_stack *stack, struct span text,
                           enum hash_domain hash_domain)
{
    return fingerprint(&stack->secret, text, hash_domain + stack->java);
}

/* Whether `line` starts as perf starts one: a tab, an address in sixteen columns, and a blank. */
static inline bool has_usual_address(struct span line)
{
    /* The compiler makes SSE2, NEON or plain code of these. */
    typedef uint8_t bytes __attribute__((vector_size(16)));
    if (line.length <= ADDRESS_END || line.data[0] != '\t' || line.data[ADDRESS_END - 1] == ' ' ||
        line.data[ADDRESS_END] != ' ')
        return false;
    bytes before;
    bytes at;
    memcpy(&before, line.data, sizeof before);
    memcpy(&at, line.data + 1, sizeof at);
    bytes fits = (bytes)((at - '0' < 10) | (at - 'a' < 6) | ((at == ' ') & (before <= ' ')));
    uint64_t halves[2];
    memcpy(halves, &fits, sizeof halves);
    return (halves[0] & halves[1]) == UINT64_MAX;
}

/* Leaves the address out where it can, as processes and unknown frames repeat lines at many. */
static inline struct memo_key key_of_line(const struct perf_stack *stack, struct span raw)
{
    size_t skipped = !stack->namer.addrs && has_usual_address(raw) ? ADDRESS_END : 0;
    struct span rest = {raw.data + skipped, raw.length - skipped};
    return memo_key(hash_of(stack, rest, skipped ? AFTER_ADDRESS : WHOLE_LINE));
}

/* Returns the frame that it added, or 0 if there were several. */
static uint32_t add_symbol(struct perf_stack *stack, const struct perf_frame *line)
{
    struct wide symbol = hash_of(stack, line->symbol, SYMBOL);
    struct wide module = hash_of(stack, line->module, MODULE);
    /* Scaled, or a change in one could cancel the opposite change in the other. */
    struct memo_key key = memo_key((struct wide){symbol.low + module.low * 0xa3b195354a39b70dU,
                                                 symbol.high + module.high * 0x2545f4914f6cdd1dU});
    uint32_t frame = memo_find(&stack->symbols, key);
    if (frame) {
        ARRAY_PUSH(stack->frames, frame);
        return frame;
    }
    size_t before = stack->frames.count;
    perf_name_frames(&stack->namer, line, stack->java, &stack->frames);
    if (stack->frames.count > before + 1)
        return 0;
    frame = ARRAY_LAST(stack->frames);
    struct frame named = *frames_at(&stack->namer.context->builder->profile.frames, frame);
    if (!stack->namer.addrs || named.kind != KIND_UNKNOWN)
        memo_add(&stack->symbols, key, frame);
    return frame;
}

/* A leaf may be at any offset, so keeping all its lines would crowd out those of the callers. */
static bool leaf_recurs(struct perf_stack *stack, struct memo_key key)
{
    uint16_t *recent = &stack->recent_leaves[key.place % COUNT_OF(stack->recent_leaves)];
    bool recurs = *recent == (uint16_t)key.check;
    *recent = (uint16_t)key.check;
    return recurs;
}

static bool add_new_line(struct perf_stack *stack, struct span raw, struct memo_key key)
{
    struct perf_frame line;
    if (!perf_parse_frame(span_take_line(&raw), &line))
        return false;
    bool worth_keeping = stack->frames.count > 0 || leaf_recurs(stack, key);
    uint32_t frame = add_symbol(stack, &line);
    stack->last_had_module = line.has_module;
    if (worth_keeping && frame && frame <= UINT32_MAX / 2)
        memo_add(&stack->lines, key, frame * 2 + line.has_module);
    return true;
}

/* Adds the frames of lines for as long as they are known, and returns how many were. */
static size_t add_known_lines(struct perf_stack *stack, const struct memo_key *keys, size_t count)
{
    ARRAY_RESERVE(stack->frames, stack->frames.count + count);
    const struct memo lines = stack->lines;
    uint32_t *frames = stack->frames.items + stack->frames.count;
    uint32_t last = stack->last_had_module;
    size_t added = 0;
    for (uint32_t known; added < count && (known = memo_find(&lines, keys[added])); last = known)
        frames[added++] = known / 2;
    stack->frames.count += added;
    stack->last_had_module = last % 2;
    return added;
}

bool perf_stack_add_line(struct perf_stack *stack, struct span raw)
{
    struct memo_key key = key_of_line(stack, raw);
    return add_known_lines(stack, &key, 1) || add_new_line(stack, raw, key);
}

static size_t take_batch(struct perf_stack *stack, struct span *lines, size_t most_frames)
{
    const char *end = lines->data + lines->length;
    const char *starts[BATCH + 1];
    starts[0] = lines->data;
    struct memo_key keys[BATCH];
    size_t count = 0;
    for (const char *at = lines->data; count < BATCH && at < end && *at == '\t'; count++) {
        const char *next = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;
        keys[count] = key_of_line(stack, (struct span){at, (size_t)(next - at)});
        memo_prefetch(&stack->lines, keys[count]);
        starts[count + 1] = at = next;
    }
    size_t taken = 0;
    while (taken < count && stack->frames.count <= most_frames) {
        size_t allowed = MIN(count - taken, most_frames + 1 - stack->frames.count);
        size_t known = add_known_lines(stack, keys + taken, allowed);
        taken += known;
        if (known == allowed)
            break;
        if (!add_new_line(stack,
                          (struct span){starts[taken], (size_t)(starts[taken + 1] - starts[taken])},
                          keys[taken]))
            break;
        taken++;
    }
    *lines = span_from(*lines, (size_t)(starts[taken] - lines->data));
    return taken;
}

size_t perf_stack_take_lines(struct perf_stack *stack, struct span *lines, size_t most_frames)
{
    size_t total = 0;
    for (size_t taken = BATCH; taken == BATCH; total += taken)
        taken = take_batch(stack, lines, most_frames);
    return total;
}

void perf_stack_locate(struct perf_stack *stack, size_t index, uint32_t location)
{
    while (location != NO_LOCATION && stack->locations.count <= index)
        ARRAY_PUSH(stack->locations, stack->locations.count == index ? location : NO_LOCATION);
}

uint32_t perf_stack_find(struct perf_stack *stack, struct reader_context *context, uint32_t root)
{
    struct frame_list *frames = &stack->frames;
    if (stack->locations.count)
        return reader_stack_at(context, root, frames, &stack->locations);
    if (frames->count <= SHALLOW)
        return reader_stack_from_leaf(context, root, frames->items, frames->count);
    ARRAY_PUSH(*frames, root); /* for the key alone */
    struct memo_key key = memo_key(
        fingerprint(&stack->secret,
                    (struct span){(const char *)frames->items, frames->count * sizeof root}, 0));
    frames->count--;
    uint32_t found = memo_find(&stack->stacks, key);
    if (found == ROOT_STACK) {
        found = reader_stack_from_leaf(context, root, frames->items, frames->count);
        memo_add(&stack->stacks, key, found);
    }
    return found;
}

void perf_stack_forget(struct perf_stack *stack)
{
    memo_free(&stack->lines);
    memo_free(&stack->symbols);
    memo_free(&stack->stacks);
}

void perf_stack_free(struct perf_stack *stack)
{
    perf_stack_forget(stack);
    buffer_free(&stack->namer.scratch);
    ARRAY_FREE(stack->frames);
    ARRAY_FREE(stack->locations);
}
