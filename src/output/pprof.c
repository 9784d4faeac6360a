#include "output/pprof.h"

#include <math.h>

#include "formats/pprof/escape.h"
#include "formats/pprof/facts.h"
#include "formats/pprof/protobuf.h"
#include "formats/pprof/schema.h"
#include "output/pprof_tables.h"

struct pprof_writer {
    const struct excerpt *excerpt;
    struct sink *sink;
    struct pprof_tables tables;
    struct strings events;
    ARRAY(const struct series *) models; /* by event: its first series */
    uint32_t *event_of;                  /* by series; or NO_ID */
    uint32_t wall;                       /* the event that has the waits too; or NO_ID */
    bool has_intervals;
    bool has_samples;
    uint64_t instants;  /* the samples written that are no intervals */
    struct id_map pids; /* of the samples written */
    struct buffer message;
    struct buffer part;
};

/* Writes `message` as a field of the profile, and empties it. */
static void write_message(struct pprof_writer *writer, unsigned number)
{
    writer->part.length = 0;
    protobuf_put_bytes(&writer->part, number, buffer_span(&writer->message));
    sink_write(writer->sink, buffer_span(&writer->part));
    writer->message.length = writer->part.length = 0;
}

/* Adds `part` to the message as a field, and empties it. */
static void end_part(struct pprof_writer *writer, unsigned number)
{
    protobuf_put_bytes(&writer->message, number, buffer_span(&writer->part));
    writer->part.length = 0;
}

static uint32_t string_of(struct pprof_writer *writer, const char *text)
{
    return pprof_string(&writer->tables, span_of(text));
}

/* Events */

static bool is_count(const char *unit)
{
    return !*unit || span_is(span_of(unit), UNIT_SAMPLES);
}

/* Lists those of instants, or those of intervals. */
static bool list_events(struct pprof_writer *writer, bool intervals, struct error *error)
{
    const struct excerpt *excerpt = writer->excerpt;
    for (size_t i = 0; i < excerpt->profile->series.count; i++) {
        const struct series *series = &excerpt->profile->series.items[i];
        if ((series->state != STATE_NONE) != intervals)
            continue;
        writer->event_of[i] = NO_ID;
        if (!excerpt_has_series(excerpt, i))
            continue;
        writer->has_intervals |= intervals;
        if (state_is_waiting(series->state) && !excerpt->has_off_cpu)
            continue;
        uint32_t event = strings_intern(&writer->events, span_of(series->event));
        if (event == writer->models.count)
            ARRAY_PUSH(writer->models, series);
        const char *unit = writer->models.items[event]->unit;
        if (strcmp(unit, series->unit) != 0 && !(is_count(unit) && is_count(series->unit)))
            return FAIL(error, "the inputs have '%s' in different units; export them one at a time",
                        series->event);
        writer->event_of[i] = event;
        writer->wall = series->state == STATE_RUNNING ? event : writer->wall;
    }
    return true;
}

static void write_type(struct pprof_writer *writer, const char *name, const char *unit)
{
    protobuf_put_integer(&writer->message, TYPE_NAME, string_of(writer, name));
    protobuf_put_integer(&writer->message, TYPE_UNIT, string_of(writer, unit));
    write_message(writer, PROFILE_SAMPLE_TYPE);
}

static void write_types(struct pprof_writer *writer)
{
    struct buffer counter = {0};
    for (uint32_t i = 0; i < writer->models.count; i++) {
        struct span event = strings_text(&writer->events, i);
        buffer_set(&counter, event);
        buffer_separate(&counter, "_");
        buffer_add(&counter, "samples");
        write_type(writer, buffer_string(&counter), "count");
        write_type(writer, event.data, writer->models.items[i]->unit);
    }
    buffer_free(&counter);
}

/* Samples */

static void add_text_label(struct pprof_writer *writer, const char *key, struct span text)
{
    protobuf_put_integer(&writer->part, LABEL_KEY, string_of(writer, key));
    protobuf_put_integer(&writer->part, LABEL_TEXT, pprof_string(&writer->tables, text));
    end_part(writer, SAMPLE_LABEL);
}

/* pprof ignores a 0 that has no unit, and takes a missing unit to be the key. */
static void add_number_label(struct pprof_writer *writer, const char *key, int64_t number)
{
    protobuf_put_integer(&writer->part, LABEL_KEY, string_of(writer, key));
    protobuf_put_integer(&writer->part, LABEL_NUMBER, (uint64_t)number);
    protobuf_put_integer(&writer->part, LABEL_UNIT, number ? 0 : string_of(writer, key));
    end_part(writer, SAMPLE_LABEL);
}

/* What changes least comes first, as that compresses best. */
static void add_labels(struct pprof_writer *writer, const struct sample *sample, const char *state)
{
    if (*state)
        add_text_label(writer, KEY_STATE, span_of(state));
    if (sample->thread != NO_ID) {
        const struct thread *thread = &writer->excerpt->profile->threads.items[sample->thread];
        add_text_label(writer, KEY_THREAD, thread->comm);
        id_map_set(&writer->pids, 0, (uint64_t)thread->pid, 0);
        if (thread->pid != NO_PID)
            add_number_label(writer, KEY_PID, thread->pid);
        if (thread->tid != NO_PID)
            add_number_label(writer, KEY_TID, thread->tid);
    }
    if (sample->cpu != NO_CPU)
        add_number_label(writer, KEY_CPU, sample->cpu);
    if (sample->time != NO_TIME)
        add_number_label(writer, KEY_TIME, sample->time);
}

static void write_sample(struct pprof_writer *writer, const struct sample *sample,
                         const char *state, int64_t run_queue)
{
    pprof_append_stack(&writer->tables, &writer->part, sample->stack);
    if (writer->part.length)
        end_part(writer, SAMPLE_LOCATION);
    bool waits = state_is_waiting(writer->excerpt->profile->series.items[sample->series].state);
    for (uint32_t event = 0; event < writer->models.count; event++) {
        bool has = event == writer->event_of[sample->series] || (waits && event == writer->wall);
        protobuf_put_varint(&writer->part, has ? sample->count : 0);
        protobuf_put_varint(&writer->part, has ? sample->weight : 0);
    }
    end_part(writer, SAMPLE_VALUE);
    add_labels(writer, sample, state);
    if (run_queue != NO_TIME)
        add_number_label(writer, KEY_RUN_QUEUE, run_queue);
    write_message(writer, PROFILE_SAMPLE);
}

/* The labels let ncflame weigh it for any time range, and the values let pprof for the whole. */
static void write_block(struct pprof_writer *writer, const struct excerpted *at)
{
    const struct profile *profile = writer->excerpt->profile;
    pprof_append_stack(&writer->tables, &writer->part, at->sample.stack);
    if (writer->part.length)
        end_part(writer, SAMPLE_LOCATION);
    for (size_t event = 0; event < writer->models.count; event++) {
        uint64_t weight = at->weights[writer->models.items[event]->block_event];
        protobuf_put_varint(&writer->part, weight > 0);
        protobuf_put_varint(&writer->part, weight);
    }
    end_part(writer, SAMPLE_VALUE);
    add_labels(writer, &at->sample, "");
    add_number_label(writer, KEY_BLOCK_BYTES,
                     (int64_t)(at->sample.weight / power_of_ten(profile->decimals)));
    add_number_label(writer, KEY_BLOCK_OBJECTS, at->block.objects);
    if (at->block.end != STILL_LIVE)
        add_number_label(writer, at->block.is_abandoned ? KEY_ABANDONED : KEY_FREED, at->block.end);
    write_message(writer, PROFILE_SAMPLE);
}

static void write_waker(struct pprof_writer *writer, const struct excerpted *wait)
{
    struct sample waking = {.time = sample_end(writer->excerpt->profile, &wait->sample),
                            .stack = wait->waker.stack,
                            .thread = wait->waker.thread,
                            .cpu = NO_CPU,
                            .series = wait->sample.series};
    write_sample(writer, &waking, STATE_OF_WAKER, NO_TIME);
}

static bool write_samples(struct pprof_writer *writer, struct error *error)
{
    enum {
        REPORT_EVERY = 64 /* a new stack may have to wait for debug information */
    };
    const struct profile *profile = writer->excerpt->profile;
    size_t written = 0;
    for (struct excerpted at = {0}; sink_ok(writer->sink) && excerpt_next(writer->excerpt, &at);) {
        double done = (double)(at.at.sample - profile->samples.items);
        if (written++ % REPORT_EVERY == 0 &&
            !progress_report(writer->sink->progress, share_of(done, (double)profile->samples.count),
                             error))
            return false;
        if (at.series->block_event)
            write_block(writer, &at);
        else
            write_sample(writer, &at.sample, run_state_name(at.series->state), at.waker.run_queue);
        if (at.waker.thread != NO_ID)
            write_waker(writer, &at);
        writer->has_samples |= at.sample.weight || at.sample.count;
        writer->instants += at.series->state == STATE_NONE ? at.sample.count : 0;
    }
    return writer->has_samples || !sink_ok(writer->sink) || FAIL(error, NOTHING_TO_EXPORT);
}

/* The recording's facts */

/* Which records were lost is not known, so a part of the recording gets its share of a count. */
static uint64_t share_of_records(const struct pprof_writer *writer, uint64_t count)
{
    const struct excerpt *excerpt = writer->excerpt;
    uint64_t all = 0;
    for (size_t i = 0; i < excerpt->profile->series.count; i++) {
        const struct series *series = &excerpt->profile->series.items[i];
        if (series->state == STATE_NONE && excerpt_has_input(excerpt, series->input))
            all += series->samples;
    }
    if (writer->instants == 0 || writer->instants >= all)
        return count;
    return (uint64_t)ceil((double)count * share_of((double)writer->instants, (double)all));
}

static void list_comments(const struct pprof_writer *writer, struct strings *comments,
                          bool inlines_on_demand)
{
    const struct excerpt *excerpt = writer->excerpt;
    const struct profile *profile = excerpt->profile;
    struct export_facts facts = {
        .form = {EXPORT_VERSION, profile->decimals, writer->has_intervals, inlines_on_demand,
                 (uint64_t)MAX(excerpt->first_time, 0), (uint64_t)MAX(excerpt->last_time, 0)},
        .recording = excerpt->recording,
    };
    facts.recording.duration = 0; /* pprof has a field for it */
    facts.recording.losses.records = share_of_records(writer, excerpt->recording.losses.records);
    facts.recording.losses.kept = share_of_records(writer, excerpt->recording.losses.kept);
    facts_describe(comments, &facts);
    for (uint32_t event = 0; event < writer->models.count; event++)
        facts_describe_event(comments, event, writer->models.items[event]->quantity);
    for (size_t i = 0; i < profile->modules.count; i++) {
        const struct module *module = &profile->modules.items[i];
        if (excerpt_has_input(excerpt, module->input) && pprof_has_module(&writer->tables, module))
            facts_describe_module(comments, module);
    }
    for (size_t i = 0; i < profile->titles.count; i++) {
        if (id_map_get(&writer->pids, 0, (uint64_t)profile->titles.items[i].pid) != NO_ID)
            facts_describe_title(comments, &profile->titles.items[i]);
    }
    for (size_t i = 0; i < profile->warnings.list.count; i++) {
        const struct warning *warning = &profile->warnings.list.items[i];
        if (warning->input == NO_ID || excerpt_has_input(excerpt, warning->input))
            facts_describe_warning(comments, warning);
    }
}

static void write_facts(struct pprof_writer *writer, bool inlines_on_demand)
{
    struct strings comments = {0};
    struct buffer *out = &writer->message;
    list_comments(writer, &comments, inlines_on_demand);
    for (uint32_t i = 0; i < strings_count(&comments); i++)
        protobuf_put_integer(out, PROFILE_COMMENT,
                             pprof_string(&writer->tables, strings_text(&comments, i)));
    struct input joined = {.first_time = writer->excerpt->first_time,
                           .recording = writer->excerpt->recording};
    protobuf_put_integer(out, PROFILE_TIME, (uint64_t)MAX(input_start_time(&joined), 0));
    protobuf_put_integer(out, PROFILE_DURATION, (uint64_t)writer->excerpt->recording.duration);
    protobuf_put_integer(out, PROFILE_DEFAULT_TYPE,
                         string_of(writer, writer->excerpt->default_event));
    if (pprof_tables_choose_escapes(&writer->tables))
        protobuf_put_integer(out, PROFILE_COMMENT, string_of(writer, ESCAPED_COMMENT));
    sink_write(writer->sink, buffer_span(out));
    out->length = 0;
    strings_free(&comments);
}

bool pprof_write(struct sink *sink, const struct excerpt *excerpt, bool inlines_on_demand,
                 struct error *error)
{
    struct pprof_writer writer = {
        .excerpt = excerpt,
        .sink = sink,
        .event_of = allocate(excerpt->profile->series.count, sizeof *writer.event_of),
        .wall = NO_ID,
    };
    pprof_tables_init(&writer.tables, excerpt);
    bool ok = list_events(&writer, false, error) && list_events(&writer, true, error);
    if (ok)
        write_types(&writer);
    ok = ok && write_samples(&writer, error);
    if (ok) {
        write_facts(&writer, inlines_on_demand);
        pprof_tables_write(&writer.tables, sink);
    }
    pprof_tables_free(&writer.tables);
    strings_free(&writer.events);
    ARRAY_FREE(writer.models);
    free(writer.event_of);
    id_map_free(&writer.pids);
    buffer_free(&writer.message);
    buffer_free(&writer.part);
    return ok;
}
