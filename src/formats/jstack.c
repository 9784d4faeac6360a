/* Java thread dumps, one after another. Each thread that has frames is one sample. */
#include <time.h>

#include "base/number.h"
#include "formats/format.h"
#include "formats/java_source.h"
#include "formats/stack_builder.h"

enum parse_state {
    OUTSIDE,
    IN_THREAD,
    IN_APPENDIX, /* the thread list, heap summary or deadlock report, which repeats stacks */
};

struct jstack {
    struct reader_context *context;
    enum parse_state parse_state;
    int64_t time;    /* of the current dump */
    bool in_dump;    /* its heading has come, but not its last line */
    bool by_hotspot; /* which always prints that line */
    bool after_blank;
    bool wants_version; /* which follows the time in Thread.dump_to_file */

    /* The current thread. */
    struct buffer name;
    int64_t tid;
    bool runnable;
    bool in_file_form;    /* as Thread.dump_to_file writes it */
    size_t carrier_depth; /* the frames that came before those of a mounted virtual thread */
    struct stack_builder stack;
};

/* Threads */

static bool add(struct jstack *jstack, struct sample sample, bool runnable)
{
    struct reader_context *context = jstack->context;
    if (!reader_series(context,
                       event_type_of(runnable ? "runnable" : "all", UNIT_SAMPLES, QUANTITY_UNKNOWN),
                       &sample.series))
        return false;
    reader_series_at(context, sample.series)->preferred = runnable;
    return reader_add(context, sample);
}

/* A virtual thread is printed after its carrier, but runs on top of it. */
static void put_carrier_last(struct stack_builder *stack, size_t depth)
{
    size_t count = stack->frames.count;
    for (size_t i = 0; i < depth; i++) {
        struct pending_frame frame = stack->frames.items[i];
        ARRAY_PUSH(stack->frames, frame);
    }
    memmove(stack->frames.items, stack->frames.items + depth, count * sizeof *stack->frames.items);
    stack->frames.count = count;
}

static bool end_thread(struct jstack *jstack, enum parse_state next)
{
    jstack->parse_state = next;
    if (jstack->stack.frames.count == 0)
        return true;
    put_carrier_last(&jstack->stack, jstack->carrier_depth);
    struct span name = buffer_span(&jstack->name);
    if (!stack_builder_push_process(&jstack->stack, name, NO_PID, jstack->tid))
        return false;
    struct sample sample = plain_sample(0, stack_builder_take(&jstack->stack, ROOT_STACK), 1, 1);
    sample.time = jstack->time;
    sample.thread = reader_thread(jstack->context, name, NO_PID, jstack->tid);
    return (!jstack->runnable || add(jstack, sample, true)) && add(jstack, sample, false);
}

struct header {
    struct span id; /* only Thread.dump_to_file puts one first */
    struct span name;
    struct span details;
};

/* Splits `[#id] "name" details`. The name may hold quotes, and the details a lock's owner. */
static bool parse_header(struct span line, struct header *header)
{
    header->id = SPAN("");
    if (span_drop_prefix(&line, "#")) {
        header->id = span_take_field(&line, ' ');
        if (!span_all(header->id, is_digit))
            return false;
    }
    if (!span_drop_prefix(&line, "\""))
        return false;
    header->name =
        span_head(line, span_find_last_byte(span_head(line, span_find(line, " owned by \"")), '"'));
    header->details = span_from(line, header->name.length + 1);
    return header->name.length < line.length &&
           (header->details.length == 0 || is_blank(header->details.data[0]));
}

static void read_detail(struct jstack *jstack, struct span word)
{
    /* A carrier of a virtual thread has no "nid=", only the same id in brackets. */
    bool in_brackets =
        span_drop_prefix(&word, "[") && span_drop_suffix(&word, "]") && span_all(word, is_digit);
    if (in_brackets || span_drop_prefix(&word, "nid=")) {
        jstack->tid = thread_parse_id(word);
        jstack->by_hotspot = jstack->tid != NO_PID;
    } else if (span_is(word, "runnable") || span_is(word, "RUNNABLE")) {
        jstack->runnable = true; /* unless a line with the state follows */
    } else if (span_is(word, "virtual") && jstack->name.length == 0) {
        buffer_add(&jstack->name, "virtual threads");
        jstack->tid = NO_PID; /* there may be millions */
    }
}

static bool begin_thread(struct jstack *jstack, struct header header)
{
    if (!end_thread(jstack, IN_THREAD))
        return false;
    buffer_set(&jstack->name, header.name);
    jstack->in_file_form = header.id.length > 0;
    jstack->tid = thread_parse_id(header.id);
    jstack->runnable = jstack->by_hotspot = false;
    jstack->carrier_depth = 0;
    for (struct span word; (word = span_take_word(&header.details)).length;)
        read_detail(jstack, word);
    return true;
}

/* Takes "loader/module/" or "module/" off a name. A lambda's "/0x1f" is part of its class. */
static struct span take_module(struct span *name)
{
    size_t slash = span_find_last_byte(span_head(*name, span_find(*name, "/0x")), '/');
    if (slash == NOT_FOUND)
        return SPAN("");
    struct span prefix = span_head(*name, slash);
    *name = span_from(*name, slash + 1);
    return span_from(prefix, span_find_last_byte(prefix, '/') + 1);
}

/* "java.lang.Thread.run(java.base@17/Thread.java:840)"; in the file form the module comes first. */
static bool read_frame(struct jstack *jstack, struct span text)
{
    struct span name = span_take_field(&text, '(');
    size_t slash = span_find_byte(text, '/');
    struct span module =
        jstack->in_file_form ? take_module(&name) : span_head(text, slash == NOT_FOUND ? 0 : slash);
    module = span_take_field(&module, '@');
    if (jstack->carrier_depth && span_is(name, "java.lang.VirtualThread.parkOnCarrierThread"))
        jstack->runnable = false; /* it is pinned, and its carrier waits with it */
    bool of_jdk = span_starts(module, "java.") || span_starts(module, "jdk.");
    if (!stack_builder_push(&jstack->stack, name, module, of_jdk ? KIND_LIBRARY : KIND_PROGRAM))
        return false;
    struct span file = span_basename(span_take_field(&text, ')'));
    uint64_t line = take_line_number(&file);
    stack_builder_locate(&jstack->stack, java_location(jstack->context, name, file, line));
    return true;
}

/* JDK 21's Thread.dump_to_file writes no "at". */
static bool is_bare_frame(struct span text)
{
    return span_ends(text, ")") && span_contains(text, "(") && !span_starts(text, "- ");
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
    if (jstack->in_file_form && is_bare_frame(text))
        return read_frame(jstack, text);
    if (span_starts(text, "Carrying virtual"))
        jstack->runnable = true; /* this line stands in for the state */
    else if (span_starts(text, "Mounted virtual"))
        jstack->carrier_depth = jstack->stack.frames.count;
    return is_remark(text) || jstack->context->unterminated || reader_skip(jstack->context);
}

/* Dumps */

/* "2026-12-25 11:43:14" or "2026-12-25T11:43:14.25Z" in nanoseconds, or NO_TIME. */
static int64_t parse_date(struct span text)
{
    bool is_instant = span_drop_suffix(&text, "Z");
    const char *separators = is_instant ? "--T::." : "-- ::\n";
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
    uint64_t fraction = 0;
    if (text.length && (text.length > 9 || !span_to_u64(text, &fraction)))
        return NO_TIME;
    return (int64_t)timegm(&date) * 1000000000 +
           (int64_t)(fraction * power_of_ten(9 - (unsigned)text.length));
}

static void note_version(struct jstack *jstack, struct span version)
{
    struct input *input = reader_input(jstack->context);
    span_drop_suffix(&version, ":");
    if (!input->recording.version && version.length)
        input->recording.version = reader_keep(jstack->context, span_trim(version));
}

/* jcmd starts with "41:", and the file that it writes with "41". */
static bool is_pid(struct span text)
{
    span_drop_suffix(&text, ":");
    return span_all(text, is_digit);
}

static bool read_line(struct jstack *jstack, struct span line)
{
    struct span text = span_trim(line);
    bool is_version = jstack->wants_version && is_digit(text.data[0]);
    jstack->wants_version = false;
    struct header header;
    if (parse_header(text, &header))
        return begin_thread(jstack, header);
    if (is_version || span_drop_prefix(&text, "Full thread dump")) {
        note_version(jstack, text);
        jstack->in_dump = !is_version;
        return end_thread(jstack, OUTSIDE);
    }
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
        jstack->wants_version = span_ends(text, "Z");
        return ok;
    }
    if (is_pid(text) || is_comment(line) || jstack->parse_state == IN_APPENDIX)
        return true;
    return jstack->parse_state == IN_THREAD ? read_thread_line(jstack, text)
                                            : reader_skip(jstack->context);
}

static bool feed(void *reader, struct span lines)
{
    struct jstack *jstack = reader;
    for (struct span line; reader_next_line(jstack->context, &lines, &line);) {
        bool blank = span_trim(line).length == 0;
        if (!blank && !read_line(jstack, line))
            return false;
        if (jstack->context->unterminated && jstack->parse_state == IN_THREAD &&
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

static bool continues_thread(struct header header, struct span text)
{
    return (is_bare_frame(text) && (header.id.length || span_starts(text, "at "))) ||
           span_starts(text, "java.lang.Thread.State:") || span_starts(text, "Carrying virtual");
}

static enum confidence detect(struct span head)
{
    struct header header;
    bool after_header = false;
    while (head.length) {
        struct span text = span_trim(span_take_line(&head));
        if (span_starts(text, "Full thread dump ") ||
            (after_header && continues_thread(header, text)))
            return CONFIDENCE_HIGH;
        if (text.length)
            after_header = parse_header(text, &header);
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
