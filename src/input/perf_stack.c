#include "input/perf_stack.h"

enum {
    ADDRESS_END = 17,
    BATCH = 32,
    SHALLOW = 8, /* so few frames are followed through the tree sooner than they are looked up */
};

/* Keeps the prints of different things apart. Each has one variety more for a JVM. */
enum variety {
    WHOLE_LINE = 0,
    AFTER_ADDRESS = 2,
    SYMBOL = 4,
    MODULE = 6,
};

static struct wide print_of(const struct perf_stack *stack, struct span text, enum variety variety)
{
    return fingerprint(text, variety + stack->java);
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
static inline struct wide print_line(const struct perf_stack *stack, struct span raw)
{
    bool anywhere = !stack->namer.naming.addrs && has_usual_address(raw);
    return print_of(stack, span_from(raw, anywhere ? ADDRESS_END : 0),
                    anywhere ? AFTER_ADDRESS : WHOLE_LINE);
}

/* Returns the frame that it added, or 0 if there were several. */
static uint32_t add_symbol(struct perf_stack *stack, const struct perf_frame *line)
{
    struct wide print = print_of(stack, line->symbol, SYMBOL);
    struct wide module = print_of(stack, line->module, MODULE);
    print = (struct wide){print.low + module.low, print.high + module.high};
    uint32_t frame = memo_find(&stack->symbols, print);
    if (frame) {
        ARRAY_PUSH(stack->frames, frame);
        return frame;
    }
    size_t before = stack->frames.count;
    perf_name_frames(&stack->namer, line, stack->java, &stack->frames);
    if (stack->frames.count > before + 1)
        return 0;
    frame = ARRAY_LAST(stack->frames);
    if (!stack->namer.naming.addrs || frames_at(stack->namer.frames, frame)->kind != KIND_UNKNOWN)
        memo_add(&stack->symbols, print, frame);
    return frame;
}

/* `print` is NULL if the line is not worth remembering. */
static bool add_parsed(struct perf_stack *stack, struct span raw, const struct wide *print)
{
    struct perf_frame line;
    if (!perf_parse_frame(span_take_line(&raw), &line))
        return false;
    uint32_t frame = add_symbol(stack, &line);
    stack->last_had_module = line.has_module;
    if (print && frame && frame <= UINT32_MAX / 2)
        memo_add(&stack->lines, *print, frame * 2 + line.has_module);
    return true;
}

static inline bool add_caller(struct perf_stack *stack, struct span raw, const struct wide *print)
{
    uint32_t known = memo_find(&stack->lines, *print);
    if (!known)
        return add_parsed(stack, raw, print);
    ARRAY_PUSH(stack->frames, known / 2);
    stack->last_had_module = known % 2;
    return true;
}

bool perf_stack_add_line(struct perf_stack *stack, struct span raw)
{
    /* A leaf may be at any offset, so its lines would crowd out those of the callers. */
    if (stack->frames.count == 0)
        return add_parsed(stack, raw, NULL);
    struct wide print = print_line(stack, raw);
    return add_caller(stack, raw, &print);
}

static size_t take_batch(struct perf_stack *stack, struct span *lines, size_t most_frames)
{
    struct wide prints[BATCH];
    struct span raws[BATCH];
    size_t count = 0;
    for (struct span rest = *lines; count < BATCH && span_starts(rest, "\t"); count++) {
        raws[count] = span_head(rest, span_find_byte(rest, '\n') + 1);
        rest = span_from(rest, raws[count].length);
        prints[count] = print_line(stack, raws[count]);
        memo_prefetch(&stack->lines, prints[count]);
    }
    size_t taken = 0;
    for (; taken < count && stack->frames.count <= most_frames &&
           add_caller(stack, raws[taken], &prints[taken]);
         taken++)
        *lines = span_from(*lines, raws[taken].length);
    return taken;
}

size_t perf_stack_take_lines(struct perf_stack *stack, struct span *lines, size_t most_frames)
{
    size_t total = 0;
    for (size_t taken = BATCH; stack->frames.count && taken == BATCH; total += taken)
        taken = take_batch(stack, lines, most_frames);
    return total;
}

uint32_t perf_stack_find(struct perf_stack *stack, struct intake *intake, uint32_t root)
{
    struct frame_list *frames = &stack->frames;
    if (frames->count <= SHALLOW)
        return intake_stack_from_leaf(intake, root, frames->items, frames->count);
    ARRAY_PUSH(*frames, root); /* for the print alone */
    struct wide print =
        fingerprint((struct span){(const char *)frames->items, frames->count * sizeof root}, 0);
    frames->count--;
    uint32_t found = memo_find(&stack->stacks, print);
    if (found == ROOT_STACK) {
        found = intake_stack_from_leaf(intake, root, frames->items, frames->count);
        memo_add(&stack->stacks, print, found);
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
}
