/*
 * What Python's cProfile and pstats write: one marshalled dictionary,
 *
 *     {function: (outermost calls, calls, self, total, {caller: (calls, outermost, self, total)})}
 *
 * in which a function is (file, line, name) and times are in seconds.
 */
#include <math.h>

#include "base/number.h"
#include "formats/cprofile/marshal.h"
#include "formats/cprofile/names.h"
#include "formats/cprofile/threads.h"
#include "formats/format.h"

enum {
    STEP_BYTES = 1 << 18,
    LONGEST_TEXT = 4096, /* one string can be referred to any number of times */
};

struct cprofile {
    struct reader_context *context;
    struct buffer bytes;
    struct wire_file file;
    struct wire rest;
    struct marshal marshal;
    struct callgrind_graph graph;
    cost_list totals; /* by function: its cumulative time */
    bool mixes_threads;
    uint32_t launcher; /* the exec() that started the program; or NO_ID */
};

static uint32_t read_text(struct cprofile *reader, struct wire *wire)
{
    return strings_intern(&reader->graph.texts,
                          span_head(marshal_text(&reader->marshal, wire), LONGEST_TEXT));
}

static uint32_t add_function(struct cprofile *reader, struct callgrind_key key)
{
    uint32_t id = callgrind_function(&reader->graph, key);
    if (id == reader->totals.count)
        ARRAY_PUSH(reader->totals, 0);
    return id;
}

static uint32_t read_function(struct cprofile *reader, struct wire *wire)
{
    struct wire spare;
    wire = marshal_tuple(&reader->marshal, wire, &spare, 3);
    struct callgrind_key key = {.file = read_text(reader, wire), .thread = NO_ID};
    double line = marshal_number(&reader->marshal, wire);
    key.line = line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
    key.name = read_text(reader, wire);
    return add_function(reader, key);
}

/* In nanoseconds. */
static double read_time(struct cprofile *reader, struct wire *wire)
{
    double time = round(marshal_number(&reader->marshal, wire) * 1e9);
    if (fabs(time) < 0x1p63)
        return time;
    wire_fail(wire, "a time is no number, or passes the limit of 2^63 ns");
    return 0;
}

/* The only line that is known of a function is its first. */
static void charge(struct cprofile *reader, uint32_t function, uint32_t call, double time)
{
    struct callgrind_graph *graph = &reader->graph;
    struct callgrind_key key = graph->functions.items[function].key;
    struct callgrind_site site = {function, call, NO_LOCATION};
    struct span file = strings_text(&graph->texts, key.file);
    if (!span_is(file, CPROFILE_NO_FILE))
        site.location = reader_line(reader->context, file, key.line);
    callgrind_charge(graph->events.items, site,
                     reader_keeps_lines(reader->context) ? callgrind_site(graph, site) : NO_ID,
                     time > 0 ? (uint64_t)time : 0);
}

/* Returns the number of its calls. */
static double read_caller(struct cprofile *reader, struct wire *wire, uint32_t callee)
{
    uint32_t caller = read_function(reader, wire);
    struct wire spare;
    wire = marshal_tuple(&reader->marshal, wire, &spare, 4);
    double calls = marshal_number(&reader->marshal, wire);
    marshal_number(&reader->marshal, wire);
    marshal_number(&reader->marshal, wire);
    double total = read_time(reader, wire);
    charge(reader, caller, callgrind_call(&reader->graph, caller, callee), total);
    reader->mixes_threads |= calls == 0; /* it started under this caller, and ended under another */
    return calls;
}

static void read_entry(struct cprofile *reader)
{
    struct callgrind_graph *graph = &reader->graph;
    struct wire *wire = &reader->rest;
    uint32_t id = read_function(reader, wire);
    struct wire spare;
    if (marshal_tuple(&reader->marshal, wire, &spare, 5) != wire)
        wire_fail(wire, "two functions share their figures, which cProfile never writes");
    marshal_number(&reader->marshal, wire);
    double calls = marshal_number(&reader->marshal, wire);
    double self = read_time(reader, wire);
    double cumulative = read_time(reader, wire);
    reader->totals.items[id] = (uint64_t)MAX(cumulative, 0);
    charge(reader, id, NO_ID, self);
    graph->events.items->negatives += self < 0;

    double known_calls = 0;
    for (marshal_dict(&reader->marshal, wire); marshal_has_item(wire);)
        known_calls += read_caller(reader, wire, id);
    struct callgrind_function *function = &graph->functions.items[id];
    function->has_all_callers = known_calls >= calls;
    if (!function->has_all_callers &&
        span_is(strings_text(&graph->texts, function->key.name), "<built-in method builtins.exec>"))
        reader->launcher = id;
}

/*
 * exec() starts the program, and also runs each module that the program imports. That would be a
 * cycle, and the imports would leave the program's stack. So its heaviest call is cut instead.
 */
static void cut_launch(struct cprofile *reader)
{
    struct callgrind_graph *graph = &reader->graph;
    const cost_list *costs = &graph->events.items->inclusive;
    uint32_t launch = NO_ID;
    for (uint32_t i = 0; i < graph->calls.count; i++) {
        if (graph->calls.items[i].caller == reader->launcher &&
            cost_at(costs, i) > cost_at(costs, launch))
            launch = i;
    }
    if (launch == NO_ID)
        return;
    struct callgrind_call *call = &graph->calls.items[launch];
    graph->functions.items[call->caller].has_all_callers = true;
    uint64_t *total = &reader->totals.items[call->caller];
    *total -= MIN(cost_at(costs, launch), *total);
    graph->functions.items[call->callee].has_all_callers = false;
    call->callee = call->caller; /* which the estimate passes over */
}

static void untangle_threads(struct cprofile *reader)
{
    struct strings *texts = &reader->graph.texts;
    struct callgrind_key unknown = {.name = strings_intern(texts, SPAN(CPROFILE_UNKNOWN_CALLEE)),
                                    .file = strings_intern(texts, SPAN(CPROFILE_NO_FILE)),
                                    .thread = NO_ID};
    uint32_t id = add_function(reader, unknown);
    cprofile_fit_calls(&reader->graph, reader->totals.items, id);
    reader_warn(reader->context,
                "cProfile mixed the calls of several threads, so its times may belong to other "
                "functions; 'py-spy record --threads' keeps threads apart");
}

static bool finish_graph(struct cprofile *reader)
{
    struct callgrind_event *event = reader->graph.events.items;
    if (wire_left(&reader->rest))
        wire_fail(&reader->rest,
                  "more follows the profile; give several profiles as several files");
    if (reader->file.failed ||
        !reader_series(reader->context, event_type_of("time", UNIT_NANOSECONDS, QUANTITY_UNKNOWN),
                       &event->series))
        return false;
    if (event->negatives)
        reader_warn(reader->context, "took %s for zero, so the total is too high",
                    format_counted(event->negatives, "negative time").text);
    cut_launch(reader);
    if (reader->mixes_threads)
        untangle_threads(reader);
    cprofile_name_functions(&reader->graph, reader->context);
    return callgrind_add_stacks(&reader->graph, reader->context);
}

static enum step_result step(void *state)
{
    struct cprofile *reader = state;
    struct wire *rest = &reader->rest;
    if (!rest->file) {
        reader->file = (struct wire_file){.bytes = buffer_span(&reader->bytes),
                                          .format = "cProfile",
                                          .error = &reader->context->error};
        *rest = wire_whole(&reader->file);
        marshal_dict(&reader->marshal, rest);
    }
    for (size_t stop = rest->at + STEP_BYTES; rest->at < stop; read_entry(reader)) {
        if (!marshal_has_item(rest))
            return finish_graph(reader) ? STEP_DONE : STEP_FAILED;
    }
    reader->context->share = share_of((double)rest->at, (double)rest->end);
    return STEP_MORE;
}

static bool feed(void *state, struct span bytes)
{
    buffer_append(&((struct cprofile *)state)->bytes, bytes);
    return true;
}

static void *open_reader(struct reader_context *context)
{
    struct cprofile *reader = allocate(1, sizeof *reader);
    *reader = (struct cprofile){.context = context, .launcher = NO_ID};
    ARRAY_PUSH(reader->graph.events, (struct callgrind_event){0});
    return reader;
}

static void close_reader(void *state)
{
    struct cprofile *reader = state;
    buffer_free(&reader->bytes);
    ARRAY_FREE(reader->marshal.marked);
    ARRAY_FREE(reader->totals);
    callgrind_graph_free(&reader->graph);
    free(reader);
}

/* There is no magic number, but no text starts like a dictionary whose first key has three items.
 */
static enum confidence detect(struct span head)
{
    struct error ignored;
    struct wire_file file = {.bytes = head, .format = "cProfile", .error = &ignored};
    struct wire rest = wire_whole(&file);
    struct wire spare;
    struct marshal marshal = {0};
    marshal_dict(&marshal, &rest);
    marshal_tuple(&marshal, &rest, &spare, 3);
    ARRAY_FREE(marshal.marked);
    if (span_is(head, "\3730"))
        return CONFIDENCE_LOW; /* the empty dictionary */
    return file.failed ? CONFIDENCE_NONE : CONFIDENCE_HIGH;
}

const struct format cprofile_format = {
    .name = "cprofile",
    .reading = READS_CHUNKS,
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .step = step,
    .close = close_reader,
};
