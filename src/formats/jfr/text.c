/* The text of `jfr print`: a block for each event, with its fields and its stack, leaf first. */
#include <math.h>

#include "base/number.h"
#include "formats/format.h"
#include "formats/java_source.h"
#include "formats/jfr/events.h"
#include "formats/stack_builder.h"

#define SECOND INT64_C(1000000000)
#define DAY (86400 * SECOND)

/* What `jfr print` shows of a stack unless told otherwise. */
#define DEFAULT_DEPTH 5U

/* The older allocation events cover the same bytes as the sampled one, so they are kept apart. */
#define TLAB_EVENT "alloc-tlab"

enum parse_state {
    OUTSIDE,
    IN_EVENT,
    IN_STACK,
    IN_OTHER_EVENT,
    AFTER_OTHER_EVENT, /* or still in it, as a string may hold any line */
};

struct jfr_text {
    struct reader_context *context;
    enum parse_state parse_state;
    int64_t last_time;
    size_t deepest;
    bool has_samples;
    bool has_cut_stacks;
    bool by_jvm; /* some event is one that async-profiler never writes */
    struct jfr_clock clock;
    struct jfr_census census;

    /* The current event. */
    enum jfr_source source;
    enum jfr_state state;
    struct jfr_tally *tally; /* if it is no sample */
    uint64_t first_line;
    struct sample sample;
    struct stack_builder stack;
    bool truncated;
};

/* Values */

/* The decimal sign is the locale's. */
static bool parse_local_real(struct span word, double *value)
{
    char digits[32];
    if (word.length > sizeof digits)
        return false;
    for (size_t i = 0; i < word.length; i++)
        digits[i] = (char)(word.data[i] == ',' ? '.' : word.data[i]);
    return parse_real((struct span){digits, word.length}, value);
}

/* In bytes or nanoseconds; 0 if the word is no unit. */
static double size_of_unit(struct span word)
{
    static const struct {
        const char *name;
        double size;
    } units[] = {
        {"byte", 1},    {"bytes", 1},   {"kB", 0x1p10}, {"MB", 0x1p20}, {"GB", 0x1p30},
        {"TB", 0x1p40}, {"PB", 0x1p50}, {"ns", 1},      {"us", 1e3},    {"ms", 1e6},
        {"s", 1e9},     {"m", 60e9},    {"h", 3600e9},  {"d", 86400e9},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (span_is(word, units[i].name))
            return units[i].size;
    }
    return 0;
}

/* "22.2 MB", "32.2 ms" or "1 m 20 s". */
static bool parse_terms(struct span text, double *total)
{
    for (struct span word; (word = span_take_word(&text)).length;) {
        double value = 0;
        double size = size_of_unit(span_take_word(&text));
        if (!parse_local_real(word, &value) || size == 0)
            return false;
        *total += value * size;
    }
    return true;
}

/* The "1M20.5S" of an ISO 8601 duration. */
static bool parse_iso_terms(struct span text, double *total)
{
    static const double sizes[] = {3600e9, 60e9, 1e9};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        double value = 0;
        if (span_find_byte(text, "HMS"[i]) != NOT_FOUND &&
            !parse_real(span_take_field(&text, "HMS"[i]), &value))
            return false;
        *total += value * sizes[i];
    }
    return text.length == 0;
}

/* Older recordings of async-profiler are printed without units: "4096", or "PT0.25S". */
static bool parse_amount(struct span text, uint64_t *amount)
{
    if (span_to_u64(text, amount))
        return true;
    double total = 0;
    bool is_iso = span_drop_prefix(&text, "PT");
    if (!(is_iso ? parse_iso_terms(text, &total) : parse_terms(text, &total)))
        return false;
    *amount = total < 0x1p64 ? (uint64_t)round(total) : UINT64_MAX;
    return true;
}

/* "11:43:06.399" or "2026-12-25T11:43:06.399Z" as nanoseconds since midnight, or NO_TIME. */
static int64_t parse_clock(struct span text)
{
    struct span clock = span_take_word(&text);
    if (span_drop_suffix(&clock, "Z"))
        span_take_field(&clock, 'T');
    uint64_t hours = 0;
    uint64_t minutes = 0;
    double seconds = 0;
    if (!span_to_u64(span_take_field(&clock, ':'), &hours) || hours > 23 ||
        !span_to_u64(span_take_field(&clock, ':'), &minutes) || minutes > 59 ||
        !parse_local_real(clock, &seconds) || seconds > 61)
        return NO_TIME;
    return (int64_t)(hours * 60 + minutes) * 60 * SECOND + llround(seconds * 1e9);
}

/* The text may lack dates, so an event falls on the day that is nearest to the one before. */
static void read_time(struct jfr_text *jfr, struct span value)
{
    int64_t time = parse_clock(value);
    if (time == NO_TIME)
        return;
    if (jfr->last_time != NO_TIME)
        time += DAY * CLAMP(llround((double)(jfr->last_time - time) / (double)DAY), -1, 1000);
    jfr->sample.time = jfr->last_time = time;
}

/* `"main" (javaThreadId = 1)` */
static void read_thread(struct jfr_text *jfr, struct span value)
{
    if (!span_drop_prefix(&value, "\""))
        return;
    struct span name = span_head(value, span_find_last_byte(value, '"'));
    struct span id = span_from(value, name.length);
    span_take_field(&id, '=');
    id = span_trim(id);
    int64_t tid = thread_parse_id(span_head(id, span_count(id, is_digit)));
    jfr->sample.thread = reader_thread(jfr->context, name, NO_PID, tid);
}

/* Events */

static bool add_sample(struct jfr_text *jfr)
{
    struct reader_context *context = jfr->context;
    enum jfr_source source = jfr->source;
    if (source == JFR_CPU) {
        jfr_clock_note(&jfr->clock, context, jfr->state);
        source = jfr_clock_source(&jfr->clock, jfr->state);
    }
    bool by_buffer = source == JFR_IN_TLAB || source == JFR_OUTSIDE_TLAB;
    struct event_type type = jfr_event_type(source);
    type.name = by_buffer ? SPAN(TLAB_EVENT) : type.name;
    if (!reader_series(context, type, &jfr->sample.series))
        return false;
    reader_series_at(context, jfr->sample.series)->preferred = source == JFR_CPU;
    jfr->sample.count = jfr_sample_count(source, jfr->sample.weight);
    return reader_add(context, jfr->sample);
}

static bool end_event(struct jfr_text *jfr)
{
    jfr->parse_state = OUTSIDE;
    jfr->deepest = MAX(jfr->deepest, jfr->stack.frames.count);
    jfr->has_cut_stacks = jfr->has_cut_stacks || jfr->truncated;
    jfr->has_samples = true;
    struct span marker = span_of(jfr->truncated ? TRUNCATED_NAME : UNKNOWN_NAME);
    if ((jfr->truncated || jfr->stack.frames.count == 0) &&
        !stack_builder_push(&jfr->stack, marker, SPAN(""), KIND_UNKNOWN))
        return false;
    jfr->sample.stack = stack_builder_take(&jfr->stack, ROOT_STACK);
    return add_sample(jfr);
}

static bool is_only_by_jvm(struct span type)
{
    static const char *const shared[] = {
        "ExecutionSample",
        "ObjectAllocationInNewTLAB",
        "ObjectAllocationOutsideTLAB",
        "JavaMonitorEnter",
        "ThreadPark",
        "CPULoad",
        "ActiveRecording",
        "ActiveSetting",
        "OSInformation",
        "CPUInformation",
        "JVMInformation",
        "InitialSystemProperty",
        "NativeLibrary",
        "GCHeapSummary",
        "MethodTrace",
    };
    if (!span_drop_prefix(&type, "jdk."))
        return false;
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        if (span_is(type, shared[i]))
            return false;
    }
    return true;
}

static bool begin_event(struct jfr_text *jfr, struct span name)
{
    bool unfinished = jfr->parse_state == IN_EVENT || jfr->parse_state == IN_STACK;
    if (unfinished && !reader_skip_line(jfr->context, jfr->first_line))
        return false;
    jfr->by_jvm = jfr->by_jvm || is_only_by_jvm(name);
    jfr->source = jfr_source_of(name);
    if (jfr->source == JFR_SOURCES) {
        jfr->parse_state = IN_OTHER_EVENT;
        jfr->tally = jfr_census_add(&jfr->census, name);
        return true;
    }
    jfr->parse_state = IN_EVENT;
    jfr->state = JFR_STATE_OTHER;
    jfr->first_line = jfr->context->line;
    jfr->sample = plain_sample(0, ROOT_STACK, !jfr_sources[jfr->source].weight, 1);
    jfr->truncated = false;
    stack_builder_clear(&jfr->stack);
    return true;
}

static bool read_field(struct jfr_text *jfr, struct span text)
{
    struct span name = span_take_word(&text);
    if (!span_is(span_take_word(&text), "="))
        return jfr->context->unterminated || reader_skip(jfr->context);
    struct span value = span_trim(text);
    if (span_is(name, "stackTrace") && span_is(value, "["))
        jfr->parse_state = IN_STACK;
    else if (span_is(name, "startTime"))
        read_time(jfr, value);
    else if (span_is(name, "sampledThread") || span_is(name, "eventThread"))
        read_thread(jfr, value);
    else if (span_is(name, "state") && span_drop_prefix(&value, "\"") &&
             span_drop_suffix(&value, "\""))
        jfr->state = jfr_state_of(value);
    else if (span_is(name, jfr_sources[jfr->source].weight) &&
             !parse_amount(value, &jfr->sample.weight))
        return jfr->context->unterminated || reader_skip(jfr->context);
    return true;
}

/* The length of the library in "libc.so.6.read", or 0. A Java package may be called "so" too. */
static size_t library_length(struct span name)
{
    size_t dot = span_find_last_byte(name, '.');
    if (span_is(span_head(name, dot), "vdso") || span_is(span_head(name, dot), "java"))
        return dot < name.length ? dot : 0; /* the latter is the launcher */
    const char *ending = span_contains(name, ".dylib.") ? ".dylib" : ".so";
    struct span stem = span_head(name, span_find(name, ending));
    struct span rest = span_from(name, stem.length + strlen(ending));
    while (rest.length > 1 && rest.data[0] == '.' && is_digit(rest.data[1]))
        rest = span_from(rest, 1 + span_count(span_from(rest, 1), is_digit));
    if (span_starts(rest, ";") || span_starts(rest, " (deleted)"))
        rest = span_from(rest, span_find_byte(rest, '.'));
    bool is_file = span_starts(stem, "lib") || span_contains(stem, "-") ||
                   (!span_contains(stem, ".") && !span_contains(span_from(rest, 1), "."));
    return is_file && !span_starts(stem, ".") && span_starts(rest, ".") ? name.length - rest.length
                                                                        : 0;
}

/* `rest` is what follows the parameters: " line: 12", or nothing. */
static bool push_method(struct jfr_text *jfr, struct span name, struct span rest)
{
    if (!stack_builder_push(&jfr->stack, name, SPAN(""), KIND_PROGRAM))
        return false;
    uint64_t line = 0;
    if (span_is(span_take_word(&rest), "line:") && span_to_u64(span_take_word(&rest), &line))
        stack_builder_locate(&jfr->stack, java_location(jfr->context, name, SPAN(""), line));
    return true;
}

/* async-profiler's native frames are "library.function() line: 0", with "(k)" in the kernel. */
static bool push_frame(struct jfr_text *jfr, struct span text)
{
    struct span name = span_head(text, span_find_last_byte(text, '('));
    struct span rest = span_from(text, name.length);
    struct span line = span_from(rest, span_find_byte(rest, ')') + 1);
    bool in_kernel = span_starts(rest, "(k)");
    struct span words = line;
    bool may_be_native = (in_kernel || span_starts(rest, "()")) &&
                         (line.length == 0 || span_is(span_take_last_word(&words), "0"));
    size_t length = 0;
    if (may_be_native)
        length =
            in_kernel && span_starts(name, "kernel.") ? strlen("kernel") : library_length(name);
    if (length == 0 && !span_starts(name, "."))
        return push_method(jfr, name, line);
    struct span module = span_head(name, length);
    span_drop_suffix(&module, " (deleted)");
    return stack_builder_push(&jfr->stack, span_from(name, length + 1), module,
                              in_kernel ? KIND_KERNEL : KIND_LIBRARY);
}

static bool read_frame(struct jfr_text *jfr, struct span text)
{
    if (span_is(text, "]"))
        jfr->parse_state = IN_EVENT;
    else if (span_is(text, "..."))
        jfr->truncated = true;
    else
        return push_frame(jfr, text);
    return true;
}

static bool is_type_part(char c)
{
    return is_letter(c) || is_digit(c) || is_one_of(c, "._$");
}

/* The name in "jdk.ExecutionSample {"; empty for any other line. */
static struct span type_name(struct span line)
{
    return span_drop_suffix(&line, " {") && span_all(line, is_type_part) ? line : SPAN("");
}

static bool read_line(struct jfr_text *jfr, struct span line)
{
    struct span name = type_name(line);
    if (name.length)
        return begin_event(jfr, name);
    switch (jfr->parse_state) {
    case IN_EVENT:
        return span_is(line, "}") ? end_event(jfr) : read_field(jfr, line);
    case IN_STACK:
        return read_frame(jfr, span_trim(line));
    case IN_OTHER_EVENT:
    case AFTER_OTHER_EVENT:
        jfr->tally->has_stacks |= span_is(span_trim(line), "stackTrace = [");
        jfr->parse_state = span_is(line, "}") ? AFTER_OTHER_EVENT : jfr->parse_state;
        return true;
    case OUTSIDE:
        break;
    }
    if (jfr->context->unterminated &&
        (span_starts(line, "jdk.") || span_starts(line, "profiler.") || line.length <= 3))
        jfr->context->cut = true;
    return jfr->context->cut || is_comment(line) || reader_skip(jfr->context);
}

static bool feed(void *reader, struct span lines)
{
    struct jfr_text *jfr = reader;
    for (struct span line; reader_next_line(jfr->context, &lines, &line);) {
        line = span_trim_end(line);
        if (line.length && !read_line(jfr, line))
            return false;
    }
    return true;
}

/* What only the whole text can tell. */
static void settle_events(struct jfr_text *jfr)
{
    struct reader_context *context = jfr->context;
    struct series *tlab = jfr_find_series(context, TLAB_EVENT);
    if (tlab && !jfr_find_series(context, jfr_sources[JFR_ALLOCATION].event))
        tlab->event = jfr_sources[JFR_ALLOCATION].event;
    struct series *park = jfr_find_series(context, jfr_sources[JFR_PARK].event);
    if (park && (!jfr->by_jvm || jfr->clock.by_wall))
        park->event = jfr_sources[JFR_LOCK_PARK].event;
    struct series *wall = jfr_find_series(context, jfr_sources[JFR_WALL].event);
    if (wall)
        wall->preferred = !jfr_find_series(context, jfr_sources[JFR_CPU].event);
}

static bool finish(void *reader)
{
    struct jfr_text *jfr = reader;
    struct reader_context *context = jfr->context;
    if (jfr->parse_state != OUTSIDE && jfr->parse_state != AFTER_OTHER_EVENT)
        context->cut = true;
    if (!jfr->has_samples && jfr->parse_state == AFTER_OTHER_EVENT)
        return jfr_census_fail(&jfr->census, &context->error);
    settle_events(jfr);
    if (jfr->has_cut_stacks && jfr->deepest <= DEFAULT_DEPTH)
        reader_warn(context,
                    "stacks were cut at five frames or fewer; open the .jfr file itself, or "
                    "use 'jfr print --stack-depth 2048'");
    return true;
}

static void *open_reader(struct reader_context *context)
{
    reader_recording(context)->profiler = PROFILER_JFR_TEXT;
    reader_recording(context)->stacks.callers = CALLERS_MARKED;
    struct jfr_text *jfr = allocate(1, sizeof *jfr);
    jfr->context = jfr->stack.context = context;
    jfr->last_time = NO_TIME;
    return jfr;
}

static void close_reader(void *reader)
{
    struct jfr_text *jfr = reader;
    stack_builder_free(&jfr->stack);
    jfr_census_free(&jfr->census);
    free(jfr);
}

static enum confidence detect(struct span head)
{
    bool after_opening = false;
    while (head.length) {
        struct span line = span_trim_end(span_take_line(&head));
        struct span name = type_name(line);
        if (span_starts(name, "jdk.") || (after_opening && span_starts(line, "  startTime = ")))
            return CONFIDENCE_HIGH;
        if (line.length)
            after_opening = name.length > 0;
    }
    return CONFIDENCE_NONE;
}

const struct format jfr_text_format = {
    .name = "jfr-text",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .close = close_reader,
};
