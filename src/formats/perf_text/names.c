#include "formats/perf_text/names.h"

#include "base/number.h"
#include "model/event_name.h"
#include <inttypes.h>

/* Whether the text after a parenthesised group shows it to be inside the name, not its end. */
static bool continues_name(struct span after)
{
    static const char openers[] = "<[{";
    static const char closers[] = ">]}";
    size_t open[3] = {0};
    for (size_t i = 0; i < after.length; i++) {
        if (after.data[i] == ':')
            return true;
        for (size_t kind = 0; kind < COUNT_OF(open); kind++) {
            if (after.data[i] == openers[kind])
                open[kind]++;
            else if (after.data[i] == closers[kind] && open[kind]-- == 0)
                return true;
        }
    }
    return false;
}

static struct span without_arguments(struct span name)
{
    size_t open = NOT_FOUND; /* of the last outermost group */
    size_t end = name.length;
    size_t depth = 0;
    for (size_t i = span_find_byte(name, '('); i < name.length; i++) {
        if (name.data[i] == '(' && depth++ == 0) {
            open = i;
            end = name.length;
        } else if (name.data[i] == ')' && depth > 0 && --depth == 0) {
            end = i + 1;
        }
    }
    if (open == NOT_FOUND || open == 0 || is_one_of(name.data[open - 1], " .:"))
        return name;
    if (span_ends(span_head(name, end), "operator()") || continues_name(span_from(name, end)))
        return name;
    return span_head(name, open);
}

static void append_unknown(struct perf_namer *namer, const struct perf_frame *line)
{
    struct buffer *name = &namer->scratch;
    bool has_module = span_basename(line->module).length && !span_is(line->module, UNKNOWN_NAME);
    buffer_add(name, "[");
    buffer_append(name, has_module ? span_basename(line->module) : SPAN("unknown"));
    if (namer->addrs)
        buffer_printf(name, " <%.*s>", SPAN_ARGS(line->address));
    else if (line->function_start)
        buffer_printf(name, "+0x%" PRIx64, line->function_start);
    buffer_add(name, "]");
}

/* Each process has a JIT map of its own, and those need no entries. */
static struct span module_for(const struct perf_namer *namer, struct span path)
{
    return namer->notes_modules && frame_kind_of_module(path) != KIND_JIT ? path
                                                                          : span_basename(path);
}

/* Sets `kind` if an export has written that, as in "[interpreted]", for want of a module. */
static bool is_only_kind(struct span module, enum frame_kind *kind)
{
    if (!span_drop_prefix(&module, "[") || !span_drop_suffix(&module, "]"))
        return false;
    for (enum frame_kind each = 0; each < KIND_COUNT; each++) {
        if (span_is(module, frame_kind_name(each))) {
            *kind = each == KIND_UNKNOWN || each == KIND_PROCESS ? KIND_PROGRAM : each;
            return true;
        }
    }
    return false;
}

/* One frame: the whole symbol, or one `inlined` part of a JIT map's chain. */
static uint32_t name_frame(struct perf_namer *namer, const struct perf_frame *line,
                           struct span symbol, bool java, bool inlined)
{
    struct buffer *name = &namer->scratch;
    enum frame_kind module_kind = frame_kind_of_module(line->module);
    bool marked_inlined = span_is(line->module, "inlined");
    bool has_module = !marked_inlined && !is_only_kind(line->module, &module_kind);
    enum frame_kind kind = inlined || marked_inlined ? KIND_INLINED : module_kind;

    name->length = 0;
    if (symbol.length == 0 || span_is(symbol, UNKNOWN_NAME)) {
        append_unknown(namer, line);
        kind = KIND_UNKNOWN;
    } else {
        if (!span_starts(symbol, "RegExp:"))
            symbol = without_arguments(symbol);
        if (java && span_contains(symbol, "/"))
            span_drop_prefix(&symbol, "L");
        buffer_append(name, symbol);
    }
    if (inlined && !span_ends(buffer_span(name), "_[i]"))
        buffer_add(name, "_[i]");

    struct span module = has_module ? module_for(namer, line->module) : SPAN("");
    return reader_frame(namer->context, buffer_span(name), module, kind);
}

/* Where the last "->" that has text on both sides starts, or NOT_FOUND. */
static size_t last_arrow(struct span symbol)
{
    for (size_t i = symbol.length; i > 3; i--) {
        if (symbol.data[i - 3] == '-' && symbol.data[i - 2] == '>')
            return i - 3;
    }
    return NOT_FOUND;
}

void perf_name_frames(struct perf_namer *namer, const struct perf_frame *line, bool java,
                      struct frame_list *out)
{
    struct span symbol = line->symbol;
    if (span_is(symbol, TRUNCATED_NAME)) { /* in an export */
        ARRAY_PUSH(*out, reader_frame(namer->context, symbol, SPAN(""), KIND_PROCESS));
        return;
    }
    if (span_ends(line->module, ".map") && frame_kind_of_module(line->module) == KIND_JIT &&
        !span_starts(symbol, "RegExp:")) {
        for (size_t arrow; (arrow = last_arrow(symbol)) != NOT_FOUND; symbol.length = arrow)
            ARRAY_PUSH(*out, name_frame(namer, line, span_from(symbol, arrow + 2), java, true));
    }
    ARRAY_PUSH(*out, name_frame(namer, line, symbol, java, false));
}

uint32_t perf_name_inlined(struct perf_namer *namer, struct span symbol, struct span module)
{
    return reader_frame(namer->context, without_arguments(symbol), module_for(namer, module),
                        KIND_INLINED);
}

uint32_t perf_name_process(struct perf_namer *namer, struct span comm, int64_t pid, int64_t tid)
{
    const struct naming *naming = &namer->context->options->naming;
    if (!naming_shows_process(naming, comm))
        return NO_ID;
    struct buffer *name = &namer->scratch;
    buffer_set(name, comm);
    buffer_replace(name, ' ', '_');
    naming_append_ids(naming, name, pid, tid);
    return reader_frame(namer->context, buffer_span(name), SPAN(""), KIND_PROCESS);
}

struct span perf_event_unit(struct span event)
{
    struct span name = event_name_parse(event).base;
    if (span_is(name, EVENT_WALL) || span_is(name, EVENT_OFF_CPU) || span_is(name, "cpu-clock") ||
        span_is(name, "task-clock") || span_is(name, "offcpu-time") ||
        span_is(name, "sched:sched_stat_runtime"))
        return SPAN(UNIT_NANOSECONDS);
    if (span_is(name, "cpu-cycles"))
        return SPAN("cycles");
    return name.length == 0 || span_contains(name, ":") ? SPAN("events") : name;
}
