#include "output/perf_text.h"

#include <inttypes.h>

#include "base/number.h"
#include "formats/perf_text/names.h"

/* The Firefox Profiler takes no comment that is not between these lines. */
#define BANNER "# ========"

static const char *written_name(const char *event)
{
    return *event ? event : "samples";
}

static void append_header(struct buffer *out, const struct profile *profile,
                          const struct excerpted *at, const char *event)
{
    const struct sample *sample = &at->sample;
    const struct thread *thread = &profile->threads.items[sample->thread];
    buffer_printf(out, "%.*s ", SPAN_ARGS(thread->comm.length ? thread->comm : SPAN(UNKNOWN_NAME)));
    if (thread->pid != NO_PID)
        buffer_printf(out, "%" PRId64 "/", thread->pid);
    buffer_printf(out, "%" PRId64 " ", thread->tid == NO_PID ? -1 : thread->tid);
    if (sample->cpu != NO_CPU)
        buffer_printf(out, "[%03u] ", sample->cpu);
    int64_t time = sample->time;
    buffer_printf(out, "%" PRId64 ".%09" PRId64 ": ", time / 1000000000, time % 1000000000);
    uint64_t weight = sample->weight / power_of_ten(profile->decimals);
    if (weight != 1 || !span_is(span_of(at->series->unit), UNIT_SAMPLES))
        buffer_printf(out, "%10" PRIu64 " ", weight);
    buffer_printf(out, "%s:\n", written_name(event));
}

/* A reader tells a frame's kind from its module, so the kind stands in where there is none. */
static void append_module(struct buffer *out, struct span module, enum frame_kind kind)
{
    if (module.length)
        buffer_append(out, module);
    else if (kind == KIND_INLINED)
        buffer_add(out, "inlined");
    else
        buffer_printf(out, "[%s]", frame_kind_name(kind == KIND_PROCESS ? KIND_UNKNOWN : kind));
}

/* As +srcline has it. Only a script's is written, as nothing else tells whose code that is. */
static void append_line(struct buffer *out, const struct profile *profile, uint32_t stack)
{
    uint32_t id = stacks_location(&profile->stacks, stack);
    const struct location *location = id ? locations_at(&profile->locations, id) : NULL;
    if (!location || location->file == NO_ID)
        return;
    struct span file = strings_text(&profile->locations.files, location->file);
    if (span_find_byte(file, '\n') == NOT_FOUND)
        buffer_printf(out, "  %.*s:%" PRIu32 "\n", SPAN_ARGS(file), location->line);
}

/* Addresses are not kept. The empty argument list stops a reader from cutting the name again. */
static void append_frame(struct buffer *out, const struct excerpt *excerpt, uint32_t stack)
{
    uint32_t frame = excerpt_frame(excerpt, stack);
    enum frame_kind kind = frames_at(&excerpt->frames, frame)->kind;
    struct span name = frames_name(&excerpt->frames, frame);
    if (frames_has(&excerpt->frames, frame, FRAME_TRUNCATED))
        kind = KIND_PROCESS; /* some readers make it an unknown frame, which would lose its name */
    else if (kind == KIND_PROCESS)
        return;
    const struct module *known = excerpt_module(excerpt, stack);
    struct span module = known ? span_of(known->path) : frames_module(&excerpt->frames, frame);
    buffer_printf(out, "\t%16d ", 0);
    buffer_append(out, kind == KIND_UNKNOWN ? SPAN(UNKNOWN_NAME) : name);
    bool guard = span_contains(name, "(") && !span_starts(name, "RegExp:") &&
                 !is_one_of(name.data[name.length - 1], " .:");
    buffer_add(out, guard && kind != KIND_UNKNOWN ? "() (" : " (");
    append_module(out, module, kind);
    buffer_add(out, ")\n");
    if (kind == KIND_INTERPRETED)
        append_line(out, excerpt->profile, stack);
}

static void append_sample(struct buffer *out, const struct excerpt *excerpt,
                          const struct excerpted *at, const char *event)
{
    append_header(out, excerpt->profile, at, event);
    for (uint32_t id = at->sample.stack; id != ROOT_STACK; id = excerpt_caller(excerpt, id))
        append_frame(out, excerpt, id);
    buffer_add(out, "\n");
}

/* The text has no ends, so a block is a sample of each event that it counts for. */
static void append_block(struct buffer *out, const struct excerpt *excerpt, struct excerpted at)
{
    const struct series *first = at.series - BLOCKS_ALLOCATED + BLOCKS_AT_PEAK;
    for (at.series = first; at.series < first + BLOCK_EVENTS - BLOCKS_AT_PEAK; at.series++) {
        at.sample.weight = at.weights[at.series->block_event];
        if (at.sample.weight)
            append_sample(out, excerpt, &at, at.series->event);
    }
}

/* Whether a reader finds the unit from the event's name, or from the lack of periods. */
static bool has_evident_unit(const struct profile *profile, const struct series *series)
{
    if (span_is(span_of(series->unit), UNIT_SAMPLES))
        return series->weight / power_of_ten(profile->decimals) == series->samples;
    return span_is(perf_event_unit(span_of(written_name(series->event))), series->unit);
}

/* Takes the text, and leaves it empty. */
static void add_comment(struct strings *comments, struct buffer *text)
{
    buffer_replace(text, '\n', ' ');
    strings_intern(comments, buffer_span(text));
    text->length = 0;
}

static void list_comments(struct strings *comments, const struct excerpt *excerpt)
{
    struct buffer text = {0};
    if (excerpt->recording.command) {
        buffer_printf(&text, "# cmdline : %s", excerpt->recording.command);
        add_comment(comments, &text);
    }
    struct recording facts = excerpt->recording;
    facts.heap.period = 0; /* which would say that the samples are blocks */
    if (facts.stacks.callers != CALLERS_UNWOUND)
        facts.stacks.callers = 0; /* the text itself shows that much */
    for (struct stated_fact fact = {0}; recording_next_fact(&facts, &fact);) {
        if (!fact.is_of_run)
            continue;
        buffer_printf(&text, FACT_COMMENT "%s = %s", fact.key, buffer_string(&fact.value));
        add_comment(comments, &text);
    }
    for (size_t i = 0; i < excerpt->profile->series.count; i++) {
        const struct series *series = &excerpt->profile->series.items[i];
        if (!excerpt_has_series(excerpt, i) || has_evident_unit(excerpt->profile, series))
            continue;
        buffer_printf(&text, UNIT_COMMENT "%s = %s", written_name(series->event), series->unit);
        add_comment(comments, &text);
    }
    buffer_free(&text);
}

static void write_comments(struct sink *sink, const struct excerpt *excerpt)
{
    struct strings comments = {0};
    list_comments(&comments, excerpt);
    if (strings_count(&comments)) {
        sink_line(sink, SPAN(BANNER));
        for (uint32_t i = 0; i < strings_count(&comments); i++)
            sink_line(sink, strings_text(&comments, i));
        sink_write(sink, SPAN(BANNER "\n#\n"));
    }
    strings_free(&comments);
}

bool perf_text_write(struct sink *sink, const struct excerpt *excerpt, bool intervals,
                     struct error *error)
{
    write_comments(sink, excerpt);
    struct buffer text = {0};
    bool has_wall = excerpt_has_state(excerpt, STATE_RUNNING);
    bool any = false;
    bool fits = true;
    for (struct excerpted at = {0}; fits && sink_ok(sink) && excerpt_next(excerpt, &at);) {
        enum run_state state = at.series->state;
        fits = at.sample.thread != NO_ID && at.sample.time != NO_TIME;
        if (!fits || (state != STATE_NONE && !intervals))
            continue;
        text.length = 0;
        if (state_is_waiting(state) && has_wall)
            append_sample(&text, excerpt, &at, EVENT_WALL);
        if (at.series->block_event)
            append_block(&text, excerpt, at);
        else if (!state_is_waiting(state) || excerpt->has_off_cpu)
            append_sample(&text, excerpt, &at, at.series->event);
        sink_write(sink, buffer_span(&text));
        any = true;
    }
    buffer_free(&text);
    if (!fits)
        return FAIL(error, "perf text needs a thread and a time for each sample; write .pb.gz");
    return any || !sink_ok(sink) || FAIL(error, NOTHING_TO_EXPORT);
}
