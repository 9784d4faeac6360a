/* speedscope's JSON: makes samples of what speedscope_file.c has parsed. */
#include <math.h>

#include "formats/format.h"
#include "formats/json/keys.h"
#include "formats/json/speedscope_file.h"

enum {
    ENTRIES_PER_STEP = 8192,
    THREAD_SLICES = 4096, /* at most, of one thread's time */
    ALL_SLICES = 1 << 18, /* at most, of all threads' */
};

/* A stack of the file as one of the profile, in the thread that last had it. */
struct known_stack {
    uint32_t thread; /* counted from 1 */
    uint32_t stack;
};

struct speedscope {
    struct reader_context *context;
    struct json_parser parser;
    struct speedscope_file file;
    struct known_stack *known; /* NULL until the file is parsed */
    ARRAY(uint32_t) path;
    bool counts_samples; /* in the threads that have no unit */

    size_t entry;
    uint32_t threads_begun;
    struct sample sample; /* what the samples of the current thread share, with its root */
};

static bool feed(void *reader, struct span bytes)
{
    return json_feed(&((struct speedscope *)reader)->parser, bytes);
}

/* Threads */

static const struct speedscope_thread *current(const struct speedscope *scope)
{
    return &scope->file.threads.items[scope->threads_begun - 1];
}

/* The file does not say whether a time is the CPU's or the clock's. */
static bool choose_series(struct speedscope *scope, uint16_t *series)
{
    if (current(scope)->nanoseconds)
        return reader_series(scope->context,
                             event_type_by_unit(SPAN("time"), SPAN(UNIT_NANOSECONDS)), series);
    if (current(scope)->in_bytes)
        return reader_series(scope->context, event_type_by_unit(SPAN("memory"), SPAN(UNIT_BYTES)),
                             series);
    return reader_series(
        scope->context,
        event_type_by_unit(SPAN("weight"),
                           span_of(scope->counts_samples ? UNIT_SAMPLES : UNIT_UNSTATED)),
        series);
}

static bool begin_thread(struct speedscope *scope)
{
    struct reader_context *context = scope->context;
    struct buffer *name = &scope->file.functions.text;
    scope->threads_begun++;
    if (current(scope)->count == 0)
        return true;
    name->length = 0;
    if (current(scope)->name == NO_ID)
        buffer_printf(name, "profile %u", scope->threads_begun);
    else
        buffer_append(name, strings_text(&scope->file.functions.names, current(scope)->name));
    struct span text = buffer_span(name);
    scope->sample = plain_sample(0, ROOT_STACK, 0, 0);
    scope->sample.thread = reader_thread(context, text, NO_PID, NO_PID);
    if (scope->file.threads.count > 1 && naming_shows_process(&context->options->naming, text))
        scope->sample.stack =
            reader_child(context, ROOT_STACK, reader_frame(context, text, SPAN(""), KIND_PROCESS));
    return choose_series(scope, &scope->sample.series);
}

/* Entries */

static bool find_stack(struct speedscope *scope, uint32_t own, uint32_t *stack)
{
    struct speedscope_file *file = &scope->file;
    if (own == ROOT_STACK) {
        *stack = script_empty_stack(&file->functions, scope->sample.stack);
        return true;
    }
    for (; own != ROOT_STACK && scope->known[own].thread != scope->threads_begun;
         own = stacks_at(&file->stacks, own)->parent)
        ARRAY_PUSH(scope->path, own);
    *stack = own == ROOT_STACK ? scope->sample.stack : scope->known[own].stack;
    while (scope->path.count) {
        own = scope->path.items[--scope->path.count];
        uint32_t index = stacks_at(&file->stacks, own)->label;
        if (index >= file->frames.count)
            return FAIL(&scope->context->error, "there is no frame %u, as \"shared\" has %s", index,
                        format_counted(file->frames.count, "frame").text);
        struct script_function function = file->frames.items[index];
        *stack = reader_child_at(scope->context, *stack, script_frame(&file->functions, function),
                                 script_location(&file->functions, function));
        scope->known[own] = (struct known_stack){scope->threads_begun, *stack};
    }
    return true;
}

static bool add_amount(struct speedscope *scope, struct sample sample, double amount)
{
    const struct speedscope_thread *thread = current(scope);
    if (!(amount < (double)MAX_WEIGHT))
        return FAIL(&scope->context->error, "the total weight passes the limit of 2^63");
    sample.weight = (uint64_t)amount;
    if (thread->nanoseconds || thread->in_bytes)
        sample.count = thread->nanoseconds && !thread->evented;
    else if (scope->counts_samples)
        sample.count = (uint32_t)MIN(sample.weight, UINT32_MAX);
    double billionths = fmin(round((amount - (double)sample.weight) * 1e9), 1e9 - 1);
    return builder_add(scope->context->builder, sample, (uint32_t)billionths,
                       &scope->context->error);
}

/* A long call becomes several samples, so that it is wide in the timeline and a range can cut it.
 */
static bool add_interval(struct speedscope *scope, struct sample sample, const double *at)
{
    const double *all = &scope->file.entry_values.items[current(scope)->first];
    double unit = (double)current(scope)->nanoseconds;
    double first = all[0] * unit;
    double last = all[current(scope)->count - 1] * unit;
    if (first < (double)-LATEST_TIME / 2 || last > (double)LATEST_TIME)
        return FAIL(&scope->context->error, "a time is out of range");
    size_t slices = CLAMP(ALL_SLICES / scope->file.threads.count, 1, THREAD_SLICES);
    int64_t slice = llround(last - first) / (int64_t)slices + 1;
    int64_t shift = first < 0 ? -llround(first) : 0;
    int64_t end = llround(at[1] * unit) + shift;
    for (sample.time = llround(at[0] * unit) + shift; sample.time < end;
         sample.time += (int64_t)sample.weight) {
        sample.weight = (uint64_t)MIN(slice, end - sample.time);
        if (!reader_add(scope->context, sample))
            return false;
    }
    return true;
}

static bool add_entry(struct speedscope *scope)
{
    const struct speedscope_thread *thread = current(scope);
    const double *value = &scope->file.entry_values.items[scope->entry];
    uint32_t own = scope->file.entry_stacks.items[scope->entry];
    struct sample sample = scope->sample;
    /* The last event leaves no frame open, so any other has one after it. */
    if (thread->evented && (own == ROOT_STACK || value[1] == value[0]))
        return true;
    if (!find_stack(scope, own, &sample.stack))
        return false;
    if (thread->evented)
        return thread->nanoseconds ? add_interval(scope, sample, value)
                                   : add_amount(scope, sample, value[1] - value[0]);
    return add_amount(scope, sample,
                      thread->nanoseconds ? round(*value * (double)thread->nanoseconds) : *value);
}

static bool take_entry(struct speedscope *scope)
{
    while (!scope->threads_begun || scope->entry == current(scope)->first + current(scope)->count) {
        if (!begin_thread(scope))
            return false;
    }
    if (add_entry(scope))
        return true;
    error_locate(&scope->context->error, SPEEDSCOPE_TITLE " %u, %s %zu", scope->threads_begun,
                 current(scope)->evented ? "event" : "sample",
                 scope->entry - current(scope)->first + 1);
    return false;
}

/* Weights without a unit count samples if they are all 1. */
static void begin_samples(struct speedscope *scope)
{
    const struct speedscope_file *file = &scope->file;
    bool weighted = false;
    for (size_t i = 0; i < file->threads.count; i++)
        weighted |= file->threads.items[i].weighted || file->threads.items[i].evented;
    scope->counts_samples = !weighted || scope->context->options->weights_are_samples;
    scope->known = allocate(stacks_count(&file->stacks), sizeof *scope->known);
}

static enum step_result step(void *reader)
{
    struct speedscope *scope = reader;
    if (!scope->known && !json_finish(&scope->parser))
        return STEP_FAILED;
    if (!scope->known)
        begin_samples(scope);
    size_t all = scope->file.entry_stacks.count;
    for (size_t end = MIN(scope->entry + ENTRIES_PER_STEP, all); scope->entry < end;
         scope->entry++) {
        if (!take_entry(scope))
            return STEP_FAILED;
    }
    scope->context->share = json_share(scope->entry, all);
    return scope->entry < all ? STEP_MORE : STEP_DONE;
}

static void *open_reader(struct reader_context *context)
{
    struct speedscope *scope = allocate(1, sizeof *scope);
    scope->context = context;
    scope->parser = (struct json_parser){&speedscope_schema, context, &scope->file, NULL};
    speedscope_file_init(&scope->file, context);
    return scope;
}

static void close_reader(void *reader)
{
    struct speedscope *scope = reader;
    json_free(&scope->parser);
    speedscope_file_free(&scope->file);
    free(scope->known);
    ARRAY_FREE(scope->path);
    free(scope);
}

static enum confidence detect(struct span head)
{
    bool has_entries = json_has_key(head, 3, "samples") || json_has_key(head, 3, "weights") ||
                       json_has_key(head, 3, "events");
    bool sure = span_starts(json_value_of(head, 1, "$schema"), "\"https://www.speedscope.app/") ||
                (json_has_key(head, 1, "shared") && json_has_key(head, 2, "frames")) ||
                (json_has_key(head, 1, "profiles") && has_entries);
    return sure ? CONFIDENCE_HIGH : CONFIDENCE_NONE;
}

const struct format speedscope_format = {
    .name = "speedscope",
    .reading = READS_CHUNKS,
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .feed_share = JSON_PARSING_SHARE,
    .step = step,
    .close = close_reader,
};
