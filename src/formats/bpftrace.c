/* bpftrace's maps: "@name[", keys of which each stack has lines of its own, then "]: value". */
#include "base/number.h"
#include "formats/bpf_frame.h"
#include "formats/format.h"
#include "formats/stack_builder.h"

/* One stack among the keys, as a range of the builder. */
struct part {
    size_t from;
    size_t to;
    bool kernel; /* what its frames suggest */
    bool user;
};

/* An entry without frames, which counts only if another in its map has some. */
struct bare_entry {
    uint64_t weight;
    uint32_t map;
    uint32_t stack;
};

struct bpftrace {
    struct reader_context *context;
    struct strings map_names;
    ARRAY(bool) has_stacks; /* by map */
    ARRAY(struct bare_entry) bare_entries;
    bool has_default;

    /* The current entry. */
    uint64_t first_line; /* 0 between entries */
    uint32_t map;
    struct stack_builder stack;
    ARRAY(struct part) parts;
    bool in_part;
    struct buffer label; /* the keys that are no stacks */
};

/* Entries */

static bool add(struct bpftrace *bpf, uint32_t map, uint32_t stack, uint64_t weight)
{
    struct reader_context *context = bpf->context;
    bool counted = context->options->weights_are_samples;
    uint16_t series = 0;
    if (!reader_series(context,
                       event_type_by_unit(strings_text(&bpf->map_names, map),
                                          span_of(counted ? UNIT_SAMPLES : UNIT_UNSTATED)),
                       &series))
        return false;
    if (!bpf->has_default)
        reader_series_at(context, series)->preferred = true;
    bpf->has_default = true;
    uint32_t count = counted ? (uint32_t)MIN(weight, UINT32_MAX) : 0;
    return reader_add(context, plain_sample(series, stack, weight, count));
}

/* Of two stacks one is the kernel's. Failing any sign it is the first, as in @[kstack, ustack]. */
static void mark_kernel(struct bpftrace *bpf)
{
    struct part *parts = bpf->parts.items;
    if (bpf->parts.count == 2 && !parts[0].kernel && !parts[1].kernel)
        parts[parts[0].user && !parts[1].user].kernel = true;
    for (size_t i = 0; i < bpf->parts.count; i++) {
        if (parts[i].kernel)
            stack_builder_mark_kernel(&bpf->stack, parts[i].from, parts[i].to);
    }
}

static void warn_left_out(struct bpftrace *bpf, uint32_t map, const char *what)
{
    reader_warn(bpf->context, "left out of map %.*s: %s",
                SPAN_ARGS(span_head(strings_text(&bpf->map_names, map), 100)), what);
}

static bool end_entry(struct bpftrace *bpf, struct span value)
{
    uint64_t weight = 0;
    bpf->first_line = 0;
    if (!span_all(value, is_digit)) {
        if (value.length == 0 && bpf->context->unterminated)
            bpf->context->cut = true;
        else if (bpf->parts.count)
            warn_left_out(bpf, bpf->map, "values that are no counts or sums");
        return true;
    }
    mark_kernel(bpf);
    if (!weight_from(bpf->context, value, &weight) ||
        !stack_builder_push_process(&bpf->stack, buffer_span(&bpf->label), NO_PID, NO_PID))
        return false;
    uint32_t stack = stack_builder_take(&bpf->stack, ROOT_STACK);
    if (bpf->parts.count)
        bpf->has_stacks.items[bpf->map] = true;
    if (bpf->has_stacks.items[bpf->map])
        return add(bpf, bpf->map, stack, weight);
    ARRAY_PUSH(bpf->bare_entries, (struct bare_entry){weight, bpf->map, stack});
    return true;
}

static void begin_entry(struct bpftrace *bpf, struct span name)
{
    bpf->first_line = bpf->context->line;
    bpf->map = strings_intern(&bpf->map_names, name);
    if (bpf->map == bpf->has_stacks.count)
        ARRAY_PUSH(bpf->has_stacks, false);
    stack_builder_clear(&bpf->stack);
    bpf->parts.count = 0;
    bpf->label.length = 0;
}

/* Lines */

/* A process name may hold the separator, so keys are not told apart. Empty ones are stacks. */
static void add_to_label(struct buffer *label, struct span keys)
{
    span_drop_suffix(&keys, ",");
    while (keys.length) {
        struct span key = span_head(keys, span_find(keys, ", "));
        keys = span_from(keys, key.length + 2);
        if (key.length) {
            buffer_separate(label, ", ");
            buffer_append(label, key);
        }
    }
}

/* Where the last "]:" is, or NOT_FOUND. */
static size_t find_closing(struct span text)
{
    for (size_t i = text.length; i > 1; i--) {
        if (text.data[i - 2] == ']' && text.data[i - 1] == ':')
            return i - 2;
    }
    return NOT_FOUND;
}

/* The keys before, between or after stacks, and the value if it is there. */
static bool read_keys(struct bpftrace *bpf, struct span text)
{
    size_t closing = span_ends(text, ",") ? NOT_FOUND : find_closing(text);
    bpf->in_part = false;
    add_to_label(&bpf->label, span_head(text, closing));
    return closing == NOT_FOUND || end_entry(bpf, span_trim(span_from(text, closing + 2)));
}

/* In "build_id" mode a frame is "BUILD_ID 0xOFFSET". The id is all that is known of the module. */
static bool parse_build_id_frame(struct span line, struct bpf_frame *frame)
{
    enum {
        BUILD_ID_DIGITS = 40
    };
    struct span id = span_take_word(&line);
    *frame = (struct bpf_frame){.name = span_trim(line), .module = id, .kind = KIND_UNKNOWN};
    return id.length == BUILD_ID_DIGITS && span_all(id, is_hex_digit) && is_address(frame->name);
}

static bool read_frame(struct bpftrace *bpf, struct span line)
{
    struct bpf_frame frame;
    if (!parse_build_id_frame(line, &frame))
        frame = bpf_parse_frame(line);
    if (!bpf->in_part)
        ARRAY_PUSH(bpf->parts, (struct part){.from = bpf->stack.frames.count});
    bpf->in_part = true;
    struct part *part = &ARRAY_LAST(bpf->parts);
    part->to = bpf->stack.frames.count + 1;
    part->kernel = part->kernel || frame.kind == KIND_KERNEL || bpf_is_kernel_entry(frame.name);
    part->user = part->user || frame.module.length || frame.kind == KIND_UNKNOWN ||
                 bpf_is_user_entry(frame.name);
    if (!stack_builder_push(&bpf->stack, frame.name, frame.module, frame.kind))
        return false;
    stack_builder_locate(&bpf->stack, reader_line(bpf->context, frame.file, frame.line));
    return true;
}

static bool is_name_part(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

/* The "@name" that a line starts with, if `next` follows it; otherwise empty. */
static struct span map_name(struct span line, const char *next)
{
    size_t length = 1 + span_count(span_from(line, 1), is_name_part);
    bool found = span_starts(line, "@") && span_starts(span_from(line, length), next);
    return span_head(line, found ? length : 0);
}

/* The banner, a map without keys, a histogram's row and the like. */
static bool is_chatter(struct span line)
{
    return span_starts(line, "Attaching ") || span_starts(line, "Attached ") ||
           span_is(line, "^C") || is_comment(line) || span_contains(line, "Ctrl-C") ||
           map_name(line, ":").length || (is_one_of(line.data[0], "[(") && span_ends(line, "|"));
}

/* Frames are not indented in the modes "raw", where they are addresses, and "build_id". */
static bool is_frame_line(struct span line)
{
    struct bpf_frame frame;
    return is_blank(line.data[0]) || span_all(line, is_hex_digit) ||
           parse_build_id_frame(line, &frame);
}

static bool read_line(struct bpftrace *bpf, struct span line)
{
    if (line.length == 0)
        return true;
    struct span name = map_name(line, "[");
    if (name.length) {
        if (bpf->first_line && !reader_skip_line(bpf->context, bpf->first_line))
            return false;
        begin_entry(bpf, name);
        return read_keys(bpf, span_from(line, name.length + 1));
    }
    if (bpf->first_line && is_one_of(line.data[0], ",]"))
        return read_keys(bpf, line);
    if (bpf->first_line && is_frame_line(line))
        return read_frame(bpf, line);
    if (bpf->context->unterminated && (bpf->first_line || map_name(line, "").length == line.length))
        bpf->context->cut = true;
    return bpf->context->cut || is_chatter(line) || reader_skip(bpf->context);
}

static bool feed(void *reader, struct span lines)
{
    struct bpftrace *bpf = reader;
    for (struct span line; reader_next_line(bpf->context, &lines, &line);) {
        if (!read_line(bpf, span_trim_end(line)))
            return false;
    }
    return true;
}

static bool finish(void *reader)
{
    struct bpftrace *bpf = reader;
    if (bpf->first_line)
        bpf->context->cut = true;
    if (!bpf->has_default && bpf->map_names.texts.count && !bpf->context->cut)
        return FAIL(&bpf->context->error, "no bpftrace map counts stacks; write for example "
                                          "@[kstack, ustack, comm] = count()");
    for (size_t i = 0; i < bpf->bare_entries.count; i++) {
        struct bare_entry entry = bpf->bare_entries.items[i];
        if (!bpf->has_stacks.items[entry.map])
            warn_left_out(bpf, entry.map, "everything, as it holds no stacks");
        else if (!add(bpf, entry.map, entry.stack, entry.weight))
            return false;
    }
    return true;
}

static void *open_reader(struct reader_context *context)
{
    struct bpftrace *bpf = allocate(1, sizeof *bpf);
    bpf->context = bpf->stack.context = context;
    return bpf;
}

static void close_reader(void *reader)
{
    struct bpftrace *bpf = reader;
    strings_free(&bpf->map_names);
    ARRAY_FREE(bpf->has_stacks);
    ARRAY_FREE(bpf->bare_entries);
    stack_builder_free(&bpf->stack);
    ARRAY_FREE(bpf->parts);
    buffer_free(&bpf->label);
    free(bpf);
}

static enum confidence detect(struct span head)
{
    while (head.length) {
        struct span line = span_trim_end(span_take_line(&head));
        if (!map_name(line, "[").length)
            continue;
        size_t closing = find_closing(line);
        struct span value = span_trim(span_from(line, closing + 2));
        if (span_ends(line, "[") || span_ends(line, ",") ||
            (closing != NOT_FOUND && (value.length == 0 || span_all(value, is_digit))))
            return CONFIDENCE_HIGH;
    }
    return CONFIDENCE_NONE;
}

const struct format bpftrace_format = {
    .name = "bpftrace",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .close = close_reader,
};
