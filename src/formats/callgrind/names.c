#include "formats/callgrind/names.h"

static bool is_word_character(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

/* The apostrophes in Rust's "<'a>" and "&'a T" are part of the name. */
static bool is_lifetime(struct span text, size_t apostrophe)
{
    struct span rest = span_from(text, apostrophe + 1);
    rest = span_from(rest, span_count(rest, is_word_character));
    return is_one_of(text.data[apostrophe - 1], "<&, +") && rest.length &&
           is_one_of(rest.data[0], ">, ");
}

struct span callgrind_take_name(struct span *chain)
{
    struct span text = *chain;
    size_t end = 1;
    while (end + 1 < text.length && (text.data[end] != '\'' || is_lifetime(text, end)))
        end++;
    if (end + 1 >= text.length)
        end = text.length;
    *chain = span_from(text, end + 1);
    return span_head(text, end);
}

/* Takes the name and its recursion level off `text`, which leaves the callers. */
static struct span take_base(struct span *text)
{
    struct span base = callgrind_take_name(text);
    struct span rest = *text;
    if (span_all(callgrind_take_name(&rest), is_digit))
        *text = rest;
    return base;
}

static struct span without_recursion(struct span text)
{
    size_t apostrophe = span_find_last_byte(text, '\'');
    bool recursive = apostrophe != NOT_FOUND && apostrophe > 0 &&
                     span_all(span_from(text, apostrophe + 1), is_digit);
    return recursive ? span_head(text, apostrophe) : text;
}

struct span callgrind_path(struct span text)
{
    enum {
        LONGEST_PATH = 4096
    };
    return span_is(text, "???") ? SPAN("") : span_head(text, LONGEST_PATH);
}

uint32_t callgrind_frame(struct reader_context *context, struct span name, struct span object)
{
    object = callgrind_path(object);
    bool unknown = span_is(name, "???") ||
                   (span_starts(name, "0x") && span_all(span_from(name, 2), is_hex_digit));
    return reader_frame(context, name, object,
                        unknown ? KIND_UNKNOWN : frame_kind_of_module(object));
}

/* A text, read as a name with a chain. The members are ids in `parts`. */
struct split {
    uint32_t base;
    uint32_t callers;
    uint32_t first_caller;
};

static struct split split_text(struct strings *parts, struct span text)
{
    struct split split;
    split.base = strings_intern(parts, take_base(&text));
    split.callers = strings_intern(parts, text);
    split.first_caller = text.length ? strings_intern(parts, callgrind_take_name(&text)) : NO_ID;
    return split;
}

/* Other languages have apostrophes in names too, so a call must bear a chain out. */
static bool find_chains(const struct callgrind_graph *graph, const struct split *splits)
{
    for (size_t i = 0; i < graph->calls.count; i++) {
        struct callgrind_call call = graph->calls.items[i];
        if (splits[graph->functions.items[call.callee].key.name].first_caller ==
            splits[graph->functions.items[call.caller].key.name].base)
            return true;
    }
    return false;
}

void callgrind_names_init(struct callgrind_names *names, const struct callgrind_graph *graph,
                          struct reader_context *context)
{
    *names = (struct callgrind_names){.of = allocate(graph->functions.count, sizeof *names->of)};
    uint32_t none = strings_intern(&names->parts, SPAN(""));
    for (size_t i = 0; i < graph->frames.count; i++)
        names->of[i] = (struct callgrind_name){graph->frames.items[i], none, none};
    if (graph->frames.count)
        return;

    struct split *splits = allocate(strings_count(&graph->texts), sizeof *splits);
    for (uint32_t i = 0; i < strings_count(&graph->texts); i++)
        splits[i] = split_text(&names->parts, strings_text(&graph->texts, i));
    names->has_chains = find_chains(graph, splits);
    for (uint32_t i = 0; !names->has_chains && i < strings_count(&graph->texts); i++) {
        struct span base = without_recursion(strings_text(&graph->texts, i));
        splits[i] = (struct split){strings_intern(&names->parts, base), none, NO_ID};
    }

    struct id_map frames = {0}; /* so that a long name is not read again for each of its uses */
    for (size_t i = 0; i < graph->functions.count; i++) {
        struct callgrind_key key = graph->functions.items[i].key;
        struct split split = splits[key.name];
        uint32_t frame = id_map_get(&frames, key.object, split.base);
        if (frame == NO_ID) {
            frame = callgrind_frame(context, strings_text(&names->parts, split.base),
                                    strings_text(&graph->texts, key.object));
            id_map_set(&frames, key.object, split.base, frame);
        }
        names->of[i] = (struct callgrind_name){frame, split.base, split.callers};
    }
    id_map_free(&frames);
    free(splits);
}

void callgrind_names_free(struct callgrind_names *names)
{
    free(names->of);
    strings_free(&names->parts);
}

static bool differ_in_recursion_alone(struct callgrind_name a, struct callgrind_name b)
{
    return a.base == b.base && a.callers == b.callers;
}

bool callgrind_chains_are_whole(const struct callgrind_names *names,
                                const struct callgrind_graph *graph)
{
    const struct callgrind_name **caller_of =
        allocate(graph->functions.count, sizeof(const struct callgrind_name *));
    bool whole = names->has_chains;
    for (size_t i = 0; i < graph->calls.count && whole; i++) {
        struct callgrind_call call = graph->calls.items[i];
        const struct callgrind_name *caller = &names->of[call.caller];
        if (differ_in_recursion_alone(*caller, names->of[call.callee]))
            continue;
        const struct callgrind_name *other = caller_of[call.callee];
        whole = !other || differ_in_recursion_alone(*other, *caller);
        caller_of[call.callee] = caller;
    }
    free(caller_of);
    return whole;
}
