/* Java thread dumps, one after another. Each thread that has frames is one sample. */
#include <time.h>

#include "base/number.h"
#include "formats/format.h"
#include "formats/stack_builder.h"

enum place {
    OUTSIDE,
    IN_THREAD,
    IN_APPENDIX, /* the thread list, heap summary or deadlock report, which repeats stacks */
};

struct jstack {
    struct reader_context *context;
    enum place place;
    int64_t time;    /* of the current dump */
    bool in_dump;    /* its heading has come, but not its last line */
    bool by_hotspot; /* which always prints that line */
    bool after_blank;

    /* The current thread. */
    struct buffer name;
    int64_t tid;
    bool runnable;
    struct stack_builder stack;
};

/* Threads */

static bool add(struct jstack *jstack, struct sample sample, bool runnable)
{
    struct reader_context *context = jstack->context;
    if (!reader_series(context, span_of(runnable ? "runnable" : "all"), SPAN(UNIT_SAMPLES),
                       &sample.series))
        return false;
    reader_series_at(context, sample.series)->preferred = runnable;
    return reader_add(context, sample);
}

static bool end_thread(struct jstack *jstack, enum place next)
{
    jstack->place = next;
    if (jstack->stack.frames.count == 0)
        return true;
    struct span name = buffer_span(&jstack->name);
    if (!stack_builder_push_process(&jstack->stack, name, NO_PID, jstack->tid))
        return false;
    struct sample sample = plain_sample(0, stack_builder_take(&jstack->stack, ROOT_STACK), 1, 1);
    sample.time = jstack->time;
    sample.thread = reader_thread(jstack->context, name, NO_PID, jstack->tid);
    return (!jstack->runnable || add(jstack, sample, true)) && add(jstack, sample, false);
}

/* Splits `"name" details`. The name may hold quotes, and the details may name a lock's owner. */
static bool parse_header(struct span line, struct span *name, struct span *details)
{
    if (!span_drop_prefix(&line, "\""))
        return false;
    *name =
        span_head(line, span_find_last_byte(span_head(line, span_find(line, " owned by \"")), '"'));
    *details = span_from(line, name->length + 1);
    return name->length < line.length && (details->length == 0 || is_blank(details->data[0]));
}

static bool begin_thread(struct jstack *jstack, struct span name, struct span details)
{
    if (!end_thread(jstack, IN_THREAD))
        return false;
    buffer_set(&jstack->name, name);
    jstack->tid = NO_PID;
    jstack->runnable = false;
    for (struct span word; (word = span_take_word(&details)).length;) {
        if (span_drop_prefix(&word, "nid="))
            jstack->tid = thread_parse_id(word);
        else if (span_is(word, "runnable") || span_is(word, "RUNNABLE"))
            jstack->runnable = true; /* unless a line with the state follows */
    }
    jstack->by_hotspot = jstack->tid != NO_PID;
    return true;
}

/* "java.lang.Thread.run(java.base@17/Thread.java:840)" */
static bool read_frame(struct jstack *jstack, struct span text)
{
    struct span name = span_take_field(&text, '(');
    size_t slash = span_find_byte(text, '/');
    struct span module = span_head(text, slash == NOT_FOUND ? 0 : slash);
    module = span_take_field(&module, '@');
    bool of_jdk = span_starts(module, "java.") || span_starts(module, "jdk.");
    return stack_builder_push(&jstack->stack, name, module, of_jdk ? KIND_LIBRARY : KIND_PROGRAM);
}

/* Locks, the compiler's task, virtual threads, and native threads that have no name. */
static bool is_remark(struct span text)
{
    static const char *const starts[] = {
        "- ",       "Locked ",    "Number of locked ", "No compile task",
        "os_prio=", "Compiling:", "Carrying virtual",  "Mounted virtual",
        "...",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (span_starts(text, starts[i]))
            return true;
    }
    return false;
}

static bool read_thread_line(struct jstack *jstack, struct span text)
{
    if (span_drop_prefix(&text, "at "))
        return read_frame(jstack, span_trim(text));
    if (span_drop_prefix(&text, "java.lang.Thread.State:")) {
        jstack->runnable = span_is(span_take_word(&text), "RUNNABLE");
        return true;
    }
    return is_remark(text) || jstack->context->unterminated || reader_skip(jstack->context);
}

/* Dumps */

/* "2026-12-25 11:43:14" in nanoseconds, or NO_TIME. */
static int64_t parse_date(struct span text)
{
    static const char separators[] = "-- ::\n";
    int fields[6];
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        uint64_t value = 0;
        if (!span_to_u64(span_take_field(&text, separators[i]), &value) ||
            (i ? value > 60 : value < 1970 || value > 2200))
            return NO_TIME;
        fields[i] = (int)value;
    }
    struct tm date = {
        .tm_year = fields[0] - 1900,
        .tm_mon = fields[1] - 1,
        .tm_mday = fields[2],
        .tm_hour = fields[3],
        .tm_min = fields[4],
        .tm_sec = fields[5],
    };
    return (int64_t)timegm(&date) * 1000000000;
}

static bool begin_dump(struct jstack *jstack, struct span version)
{
    struct input *input = reader_input(jstack->context);
    span_drop_suffix(&version, ":");
    if (!input->version && version.length)
        input->version = reader_keep(jstack->context, span_trim(version));
    jstack->in_dump = true;
    return end_thread(jstack, OUTSIDE);
}

static bool read_line(struct jstack *jstack, struct span line)
{
    struct span text = span_trim(line);
    struct span name;
    struct span details;
    if (parse_header(text, &name, &details))
        return begin_thread(jstack, name, details);
    if (span_drop_prefix(&text, "Full thread dump"))
        return begin_dump(jstack, text);
    if (span_starts(text, "JNI global ref")) {
        jstack->in_dump = false;
        return end_thread(jstack, IN_APPENDIX);
    }
    if (span_starts(text, "Threads class SMR") || span_starts(text, "Found one Java-level"))
        return end_thread(jstack, IN_APPENDIX);
    int64_t time = parse_date(text);
    if (time != NO_TIME) {
        bool ok = end_thread(jstack, OUTSIDE);
        jstack->time = time;
        return ok;
    }
    bool is_pid = span_ends(text, ":") && span_count(text, is_digit) == text.length - 1; /* jcmd */
    if (is_pid || is_comment(line) || jstack->place == IN_APPENDIX)
        return true;
    return jstack->place == IN_THREAD ? read_thread_line(jstack, text)
                                      : reader_skip(jstack->context);
}

static bool feed(void *reader, struct span lines)
{
    struct jstack *jstack = reader;
    for (struct span line; reader_next_line(jstack->context, &lines, &line);) {
        bool blank = span_trim(line).length == 0;
        if (!blank && !read_line(jstack, line))
            return false;
        if (jstack->context->unterminated && jstack->place == IN_THREAD &&
            !span_ends(span_trim_end(line), ")"))
            jstack->context->cut = true;
        jstack->after_blank = blank && !jstack->context->unterminated;
    }
    return true;
}

static bool finish(void *reader)
{
    struct jstack *jstack = reader;
    if (jstack->in_dump && jstack->by_hotspot)
        jstack->context->cut = true;
    /* A thread that was cut off lacks its callers, and would be drawn in the wrong place. */
    return (jstack->context->cut && !jstack->after_blank) || end_thread(jstack, OUTSIDE);
}

static void *open_reader(struct reader_context *context)
{
    struct jstack *jstack = allocate(1, sizeof *jstack);
    jstack->context = jstack->stack.context = context;
    jstack->time = NO_TIME;
    return jstack;
}

static void close_reader(void *reader)
{
    struct jstack *jstack = reader;
    buffer_free(&jstack->name);
    stack_builder_free(&jstack->stack);
    free(jstack);
}

static enum confidence detect(struct span head)
{
    bool after_header = false;
    while (head.length) {
        struct span text = span_trim(span_take_line(&head));
        struct span name;
        struct span details;
        bool is_frame = span_starts(text, "at ") && span_ends(text, ")");
        if (span_starts(text, "Full thread dump ") ||
            (after_header && (is_frame || span_starts(text, "java.lang.Thread.State:"))))
            return CONFIDENCE_HIGH;
        if (text.length)
            after_header = parse_header(text, &name, &details);
    }
    return CONFIDENCE_NONE;
}

const struct format jstack_format = {
    .name = "jstack",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .close = close_reader,
};
