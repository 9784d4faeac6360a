/* The text of `jfr print`: a block for each event, with its fields and its stack, leaf first. */
#include <math.h>

#include "base/number.h"
#include "formats/format.h"
#include "formats/stack_builder.h"

#define SECOND INT64_C(1000000000)
#define DAY (86400 * SECOND)

/* What `jfr print` shows of a stack unless told otherwise. */
#define DEFAULT_DEPTH 5U

/* The older allocation events cover the same bytes as the sampled one, so they are kept apart. */
#define TLAB_EVENT "alloc-tlab"

struct event_type {
    const char *name;
    const char *event;
    const char *unit;
    const char *weight_field; /* NULL if each counts once */
};

/* The first is the default. */
static const struct event_type event_types[] = {
    {"jdk.ExecutionSample", "cpu", UNIT_SAMPLES, NULL},
    {"jdk.CPUTimeSample", "cpu-time", UNIT_SAMPLES, NULL},
    {"jdk.ObjectAllocationSample", "alloc", UNIT_BYTES, "weight"},
    {"jdk.ObjectAllocationInNewTLAB", TLAB_EVENT, UNIT_BYTES, "tlabSize"},
    {"jdk.ObjectAllocationOutsideTLAB", TLAB_EVENT, UNIT_BYTES, "allocationSize"},
    {"jdk.JavaMonitorEnter", "lock", UNIT_NANOSECONDS, "duration"},
};

enum place {
    OUTSIDE,
    IN_EVENT,
    IN_STACK,
    IN_OTHER_EVENT,
    AFTER_OTHER_EVENT, /* or still in it, as a string may hold any line */
};

struct jfr_text {
    struct reader_context *context;
    enum place place;
    int64_t last_time;
    size_t deepest;
    bool has_samples;
    bool has_cut_stacks;

    /* The current event. */
    const struct event_type *type;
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
static bool parse_amount(struct span text, uint64_t *amount)
{
    double total = 0;
    for (struct span word; (word = span_take_word(&text)).length;) {
        double value = 0;
        double size = size_of_unit(span_take_word(&text));
        if (!parse_local_real(word, &value) || size == 0)
            return false;
        total += value * size;
    }
    *amount = total < 0x1p64 ? (uint64_t)round(total) : UINT64_MAX;
    return true;
}

/* "11:43:06.399" as nanoseconds since midnight, or NO_TIME. */
static int64_t parse_clock(struct span text)
{
    struct span clock = span_take_word(&text);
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

static bool end_event(struct jfr_text *jfr)
{
    struct reader_context *context = jfr->context;
    jfr->place = OUTSIDE;
    jfr->deepest = MAX(jfr->deepest, jfr->stack.frames.count);
    jfr->has_cut_stacks = jfr->has_cut_stacks || jfr->truncated;
    jfr->has_samples = true;
    struct span marker = span_of(jfr->truncated ? TRUNCATED_NAME : "[unknown]");
    if ((jfr->truncated || jfr->stack.frames.count == 0) &&
        !stack_builder_push(&jfr->stack, marker, SPAN(""), KIND_UNKNOWN))
        return false;
    jfr->sample.stack = stack_builder_take(&jfr->stack, ROOT_STACK);
    if (!reader_series(context, span_of(jfr->type->event), span_of(jfr->type->unit),
                       &jfr->sample.series))
        return false;
    reader_series_at(context, jfr->sample.series)->preferred = jfr->type == &event_types[0];
    return reader_add(context, jfr->sample);
}

static bool begin_event(struct jfr_text *jfr, struct span name)
{
    bool unfinished = jfr->place == IN_EVENT || jfr->place == IN_STACK;
    if (unfinished && !reader_skip_line(jfr->context, jfr->first_line))
        return false;
    jfr->place = IN_OTHER_EVENT;
    for (size_t i = 0; i < COUNT_OF(event_types); i++) {
        if (!span_is(name, event_types[i].name))
            continue;
        jfr->place = IN_EVENT;
        jfr->type = &event_types[i];
        jfr->first_line = jfr->context->line;
        jfr->sample = plain_sample(0, ROOT_STACK, !jfr->type->weight_field, 1);
        jfr->truncated = false;
        stack_builder_clear(&jfr->stack);
    }
    return true;
}

static bool read_field(struct jfr_text *jfr, struct span text)
{
    struct span name = span_take_word(&text);
    if (!span_is(span_take_word(&text), "="))
        return jfr->context->unterminated || reader_skip(jfr->context);
    struct span value = span_trim(text);
    if (span_is(name, "stackTrace") && span_is(value, "["))
        jfr->place = IN_STACK;
    else if (span_is(name, "startTime"))
        read_time(jfr, value);
    else if (span_is(name, "sampledThread") || span_is(name, "eventThread"))
        read_thread(jfr, value);
    else if (span_is(name, jfr->type->weight_field) && !parse_amount(value, &jfr->sample.weight))
        return jfr->context->unterminated || reader_skip(jfr->context);
    return true;
}

static bool read_frame(struct jfr_text *jfr, struct span text)
{
    if (span_is(text, "]"))
        jfr->place = IN_EVENT;
    else if (span_is(text, "..."))
        jfr->truncated = true;
    else
        return stack_builder_push(&jfr->stack, span_take_field(&text, '('), SPAN(""), KIND_PROGRAM);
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
    switch (jfr->place) {
    case IN_EVENT:
        return span_is(line, "}") ? end_event(jfr) : read_field(jfr, line);
    case IN_STACK:
        return read_frame(jfr, span_trim(line));
    case IN_OTHER_EVENT:
    case AFTER_OTHER_EVENT:
        jfr->place = span_is(line, "}") ? AFTER_OTHER_EVENT : jfr->place;
        return true;
    case OUTSIDE:
        break;
    }
    if (jfr->context->unterminated && (span_starts(line, "jdk.") || line.length <= 3))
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

static struct series *find_series(const struct reader_context *context, const char *event)
{
    for (size_t i = 0; i < context->builder->profile.series.count; i++) {
        struct series *series = reader_series_at(context, (uint16_t)i);
        if (series->input == context->input && strcmp(series->event, event) == 0)
            return series;
    }
    return NULL;
}

static bool finish(void *reader)
{
    struct jfr_text *jfr = reader;
    struct reader_context *context = jfr->context;
    if (jfr->place != OUTSIDE && jfr->place != AFTER_OTHER_EVENT)
        context->cut = true;
    if (!jfr->has_samples && jfr->place == AFTER_OTHER_EVENT)
        return FAIL(&context->error,
                    "no JFR event is a CPU, allocation or lock sample; record with "
                    "settings=profile, and print jdk.ExecutionSample");
    struct series *tlab = find_series(context, TLAB_EVENT);
    if (tlab && !find_series(context, "alloc"))
        tlab->event = "alloc";
    if (jfr->has_cut_stacks && jfr->deepest <= DEFAULT_DEPTH)
        reader_warn(context,
                    "stacks were cut at five frames or fewer; open the .jfr file itself, or "
                    "use 'jfr print --stack-depth 2048'");
    return true;
}

static void *open_reader(struct reader_context *context)
{
    reader_input(context)->marks_cuts = true;
    struct jfr_text *jfr = allocate(1, sizeof *jfr);
    jfr->context = jfr->stack.context = context;
    jfr->last_time = NO_TIME;
    return jfr;
}

static void close_reader(void *reader)
{
    struct jfr_text *jfr = reader;
    stack_builder_free(&jfr->stack);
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
