/* `perf script` text: a header line for each sample, then its frames from the leaf up. */
#include "base/number.h"
#include "formats/format.h"
#include "formats/perf_command.h"
#include "formats/perf_text/stack.h"
#include "formats/waits.h"

enum {
    MOST_SUBJECTS = 64 * 1024
};

/* What one spelling of "comm pid/tid [cpu]" stands for. */
struct subject {
    struct span comm; /* lasts as long as the spelling is remembered */
    int64_t tid;
    uint16_t cpu;
    uint32_t thread;
    uint32_t root; /* the stack that holds the process frame alone */
    bool java;
};

enum parse_state {
    BETWEEN_SAMPLES,
    AFTER_CANDIDATE, /* after a line that is a header only if a frame follows */
    IN_SAMPLE,
};

struct perf {
    struct reader_context *context;
    struct strings subject_names;
    ARRAY(struct subject) subjects;
    struct strings stated_events; /* those whose unit an export states */
    ARRAY(const char *) stated_units;

    enum parse_state parse_state;
    struct sample sample;
    struct subject subject;
    struct perf_stack stack;
    struct buffer held_text; /* the candidate, or the frame on the sample's header line */
    uint64_t candidate_line;

    struct waits waits;
    struct buffer event; /* of the sample in hand */
    enum wait_role role;
    bool only_for_waits;
    int64_t woken;
    bool has_series;
    bool seen_header;
    bool seen_blank;
};

/* Samples */

static struct subject new_subject(struct perf *perf, struct span text)
{
    struct perf_header *header = &(struct perf_header){.subject = text, .cpu = NO_CPU};
    perf_parse_subject(header);

    size_t slash = span_find_byte(header->id, '/');
    int64_t pid = slash == NOT_FOUND ? NO_PID : thread_parse_id(span_head(header->id, slash));
    int64_t tid = thread_parse_id(span_from(header->id, slash + 1));
    uint32_t frame = perf_name_process(&perf->stack.namer, header->comm, pid, tid);
    bool named = header->comm.length || header->id.length;
    return (struct subject){
        .comm = header->comm,
        .tid = tid,
        .cpu = header->cpu,
        .thread = named ? reader_thread(perf->context, header->comm, pid, tid) : NO_ID,
        .root = frame == NO_ID ? ROOT_STACK : reader_child(perf->context, ROOT_STACK, frame),
        .java = span_starts(header->comm, "java"),
    };
}

static void forget_subjects(struct perf *perf)
{
    strings_free(&perf->subject_names);
    perf->subjects.count = 0;
}

static struct subject find_subject(struct perf *perf, struct span text)
{
    if (perf->subjects.count == MOST_SUBJECTS)
        forget_subjects(perf);
    uint32_t id = strings_intern(&perf->subject_names, text);
    if (id == perf->subjects.count)
        ARRAY_PUSH(perf->subjects, new_subject(perf, strings_text(&perf->subject_names, id)));
    return perf->subjects.items[id];
}

static struct span unit_of(const struct perf *perf, const struct perf_header *header)
{
    uint32_t stated = strings_find(&perf->stated_events, header->event);
    if (stated != NO_ID)
        return span_of(perf->stated_units.items[stated]);
    return header->has_period ? perf_event_unit(header->event) : SPAN(UNIT_SAMPLES);
}

static bool find_series(struct perf *perf, const struct perf_header *header)
{
    if (perf->has_series && span_equal(header->event, buffer_span(&perf->event)))
        return true;
    perf->has_series = true;
    buffer_set(&perf->event, header->event);
    perf->role = waits_role_of(header->event);
    perf->only_for_waits = waits_note_event(&perf->waits, header->event);
    if (perf->only_for_waits)
        return true;
    return reader_series(perf->context, event_type_by_name(header->event, unit_of(perf, header)),
                         &perf->sample.series);
}

/* "comm=NAME pid=123 prio=120 target_cpu=000", or with perf's plug-in "NAME:123 [120] CPU:000". */
static int64_t woken_thread(struct span payload)
{
    int64_t tid = 0;
    for (struct span word, before = SPAN(""); (word = span_take_word(&payload)).length;
         before = word) {
        if (span_starts(word, "prio=") && span_drop_prefix(&before, "pid="))
            tid = thread_parse_id(before);
        else if (span_starts(word, "[") && span_contains(before, ":"))
            tid = thread_parse_id(span_from(before, span_find_last_byte(before, ':') + 1));
    }
    return tid;
}

static struct thread_event thread_event_of(struct subject subject, int64_t time)
{
    return (struct thread_event){subject.tid, subject.thread, subject.root, time, subject.cpu};
}

static bool begin_sample(struct perf *perf, const struct perf_header *header)
{
    if (!find_series(perf, header))
        return false;
    perf->parse_state = IN_SAMPLE;
    perf->subject = find_subject(perf, header->subject);
    perf->sample.time = header->time;
    perf->sample.weight = header->has_period ? header->period : 1;
    perf->sample.count = 1;
    perf->woken = perf->role == WAIT_ROLE_WAKING ? woken_thread(header->payload) : 0;
    perf->sample.thread = perf->subject.thread;
    perf->sample.cpu = perf->subject.cpu;
    perf->stack.frames.count = perf->stack.locations.count = 0;
    perf->stack.java = perf->subject.java;
    return true;
}

static bool check_depth(struct perf *perf)
{
    return reader_check_depth(perf->context,
                              perf->stack.frames.count + (perf->subject.root != ROOT_STACK));
}

/* Ends whatever is open, as a blank line or the next header does. */
static bool end_paragraph(struct perf *perf)
{
    enum parse_state parse_state = perf->parse_state;
    perf->parse_state = BETWEEN_SAMPLES;
    if (parse_state == AFTER_CANDIDATE)
        return reader_skip_line(perf->context, perf->candidate_line);
    if (parse_state == BETWEEN_SAMPLES)
        return true;
    enum callers *callers = &reader_recording(perf->context)->stacks.callers;
    if (perf->stack.frames.count > 0)
        *callers = MAX(*callers, CALLERS_UNCHECKED);
    else if (perf->held_text.length)
        perf_stack_add_line(&perf->stack, buffer_span(&perf->held_text));
    if (!check_depth(perf))
        return false;
    perf->sample.stack = perf_stack_find(&perf->stack, perf->context, perf->subject.root);
    if (perf->waits.has_stacks &&
        !waits_sample(&perf->waits, thread_event_of(perf->subject, perf->sample.time), perf->role,
                      perf->sample.stack, perf->woken))
        return false;
    return perf->only_for_waits || reader_add(perf->context, perf->sample);
}

/* Lines */

/* With --header, what comes before the first switch is known to count too. */
static void read_event_comment(struct perf *perf, struct span line)
{
    waits_note_event(&perf->waits, span_head(line, span_find(line, ", ")));
}

static void read_unit_comment(struct perf *perf, struct span line)
{
    struct span event = span_head(line, span_find(line, " ="));
    struct span unit = span_trim(span_from(line, event.length + strlen(" =")));
    if (strings_intern(&perf->stated_events, event) == perf->stated_units.count)
        ARRAY_PUSH(perf->stated_units, reader_keep(perf->context, unit));
}

static void read_fact_comment(struct perf *perf, struct span line)
{
    struct span key = span_trim(span_take_field(&line, '='));
    recording_set_fact(reader_recording(perf->context), key, span_trim(line),
                       &perf->context->builder->profile.texts);
}

static void read_comment(struct perf *perf, struct span line)
{
    struct recording *recording = reader_recording(perf->context);
    if (!recording->command && span_drop_prefix(&line, "# cmdline :"))
        perf_command_read(perf->context, span_trim(line));
    else if (span_drop_prefix(&line, FACT_COMMENT))
        read_fact_comment(perf, line);
    else if (span_drop_prefix(&line, "# os release :"))
        waits_note_release(&perf->waits, span_trim(line));
    else if (span_drop_prefix(&line, "# event : name = "))
        read_event_comment(perf, line);
    else if (span_drop_prefix(&line, UNIT_COMMENT))
        read_unit_comment(perf, line);
    else if (!recording->version && span_drop_prefix(&line, "# perf version :"))
        recording->version = reader_keep(perf->context, span_trim(line));
}

static bool read_switch(struct perf *perf, const struct perf_header *header)
{
    struct span payload = header->payload;
    bool out = span_is(span_take_word(&payload), "OUT");
    return waits_switch(&perf->waits,
                        thread_event_of(find_subject(perf, header->subject), header->time), out,
                        span_is(span_take_word(&payload), "preempt"));
}

/* In "PERF_RECORD_COMM: NAME:PID/TID", the header names the thread only if it has a time. */
static void read_name(struct perf *perf, const struct perf_header *header)
{
    struct span payload = span_trim(header->payload);
    span_drop_prefix(&payload, "exec: ");
    size_t colon = span_find_last_byte(payload, ':');
    struct buffer subject = {0};
    buffer_printf(&subject, "%.*s %.*s", SPAN_ARGS(span_head(payload, colon)),
                  SPAN_ARGS(span_from(payload, colon + 1)));
    waits_name(&perf->waits,
               thread_event_of(find_subject(perf, buffer_span(&subject)), header->time));
    buffer_free(&subject);
}

static bool read_side_band(struct perf *perf, const struct perf_header *header)
{
    struct span payload = header->payload;
    uint64_t lost = 0;
    if (span_starts(header->event, "PERF_RECORD_SWITCH"))
        return read_switch(perf, header);
    if (span_starts(header->event, "PERF_RECORD_EXIT") && perf->waits.has_switches)
        return waits_exit(&perf->waits,
                          thread_event_of(find_subject(perf, header->subject), header->time));
    if (span_is(header->event, "PERF_RECORD_COMM") &&
        (perf->waits.has_switches || header->time == 0))
        read_name(perf, header);
    if (span_is(header->event, "PERF_RECORD_LOST") &&
        span_to_u64(span_take_last_word(&payload), &lost))
        reader_recording(perf->context)->losses.records += MIN(lost, UINT32_MAX);
    return true;
}

static bool read_header(struct perf *perf, const struct perf_header *header)
{
    if (!end_paragraph(perf))
        return false;
    perf->seen_header = true;
    if (header->side_band)
        return read_side_band(perf, header);
    buffer_set(&perf->held_text, perf_payload_frame(header->payload));
    if (perf->held_text.length) {
        perf->stack.last_had_module = span_ends(span_trim_end(buffer_span(&perf->held_text)), ")");
        buffer_add_byte(&perf->held_text, '\n');
    }
    return begin_sample(perf, header);
}

static bool read_frame(struct perf *perf, struct span line, struct span raw)
{
    struct perf_frame frame;
    if (perf->parse_state != IN_SAMPLE) {
        /* "-F ip,sym" leaves nothing of a header but its line end. */
        bool headerless = perf->seen_blank && !perf->seen_header;
        if (!perf_parse_frame(line, &frame) ||
            (perf->parse_state == BETWEEN_SAMPLES && !headerless))
            return reader_skip(perf->context);
        if (perf->parse_state == BETWEEN_SAMPLES)
            perf->held_text.length = 0;
        else
            perf->seen_header = true;
        struct perf_header header;
        perf_parse_stampless_header(buffer_span(&perf->held_text), &header);
        if (!begin_sample(perf, &header))
            return false;
        perf->held_text.length = 0;
    }
    return perf_stack_add_line(&perf->stack, raw) ? check_depth(perf) : reader_skip(perf->context);
}

/* It tells of the frame before it, which without call graphs is on the header's line. */
static bool read_source_line(struct perf *perf, struct span line)
{
    if (!perf_is_source_line(line))
        return reader_skip(perf->context);
    uint64_t number = 0;
    struct span file =
        reader_keeps_lines(perf->context) ? perf_source_file(line, &number) : SPAN("");
    if (file.length)
        perf_stack_locate(&perf->stack, MAX(perf->stack.frames.count, 1) - 1,
                          reader_line(perf->context, file, number));
    return true;
}

/* A line that starts with no tab and holds no time stamp. */
static bool read_loose_line(struct perf *perf, struct span line, struct span raw)
{
    bool in_sample = perf->parse_state == IN_SAMPLE;
    bool one_line_sample = in_sample && perf->stack.frames.count == 0;
    struct perf_header header;
    bool is_header = perf_parse_stampless_header(line, &header);
    bool may_open = !in_sample || (one_line_sample && perf->sample.time == NO_TIME &&
                                   (perf->held_text.length || !perf_is_untabbed_frame(line)));
    if (header.side_band || (is_header && may_open))
        return read_header(perf, &header);
    if (perf_is_late_line(line))
        return end_paragraph(perf);
    if (perf->parse_state != BETWEEN_SAMPLES && perf_is_untabbed_frame(line))
        return read_frame(perf, line, raw);
    if (in_sample)
        return read_source_line(perf, line);

    if (!end_paragraph(perf))
        return false;
    perf->parse_state = AFTER_CANDIDATE;
    perf->candidate_line = perf->context->line;
    buffer_set(&perf->held_text, line);
    return true;
}

static bool has_open_parenthesis(struct span text)
{
    int depth = 0;
    for (size_t i = 0; i < text.length; i++)
        depth += (text.data[i] == '(') - (text.data[i] == ')');
    return depth > 0;
}

/* Whether a frame lacks the end that the one before it had. */
static bool is_partial_frame(const struct perf *perf, struct span text)
{
    struct perf_frame frame;
    return !perf_parse_frame(text, &frame) || (perf->stack.last_had_module && !frame.has_module) ||
           has_open_parenthesis(text);
}

/* Deals with a last line that has no line end, if it is a fragment. */
static bool drop_fragment(struct perf *perf, struct span line)
{
    struct perf_header header;
    if (line.data[0] == '\t') {
        perf->context->cut = is_partial_frame(perf, line);
    } else if (perf_parse_header(line, &header)) {
        /* Only a sample that is complete on one line can be told from the start of a longer one. */
        struct span frame = perf_payload_frame(header.payload);
        bool frameless = perf->parse_state == IN_SAMPLE && perf->stack.frames.count == 0 &&
                         perf->held_text.length == 0;
        perf->context->cut = !header.side_band && perf->seen_header &&
                             (frame.length ? is_partial_frame(perf, frame) : !frameless);
    }
    return perf->context->cut;
}

static bool read_line(struct perf *perf, struct span line, struct span raw)
{
    if (span_count(line, is_blank) == line.length) {
        perf->context->cut = perf->context->unterminated && span_starts(line, "\t");
        perf->seen_blank = true;
        return perf->context->cut || end_paragraph(perf);
    }
    if (perf->context->unterminated && drop_fragment(perf, line))
        return line.data[0] == '\t' || end_paragraph(perf);
    if (line.data[0] == '\t')
        return read_frame(perf, line, raw);
    if (is_comment(line)) {
        read_comment(perf, line);
        return true;
    }
    struct perf_header header;
    if (perf_split_header(line, &header))
        return read_header(perf, &header);
    return read_loose_line(perf, line, raw);
}

/* A short cut for the bulk of the text, which leaves anything odd to read_line(). */
static bool read_frame_lines(struct perf *perf, struct span *lines)
{
    size_t most = MAX_STACK_DEPTH - (perf->subject.root != ROOT_STACK);
    perf->context->line += perf_stack_take_lines(&perf->stack, lines, most);
    return check_depth(perf);
}

static bool feed(void *reader, struct span lines)
{
    struct perf *perf = reader;
    for (struct span line; reader_next_line(perf->context, &lines, &line);) {
        if (!read_line(perf, line, (struct span){line.data, (size_t)(lines.data - line.data)}) ||
            (perf->parse_state == IN_SAMPLE && !read_frame_lines(perf, &lines)))
            return false;
    }
    return true;
}

static bool finish(void *reader)
{
    struct perf *perf = reader;
    struct reader_context *context = perf->context;
    if (context->unterminated && perf->parse_state == AFTER_CANDIDATE && perf->seen_header &&
        perf->candidate_line == context->line && perf->subject_names.texts.count) {
        /* The start of a header, if it begins like the one before. */
        struct span text = span_trim(buffer_span(&perf->held_text));
        struct span comm = span_head(perf->subject.comm, text.length);
        context->cut = span_equal(span_head(text, comm.length), comm);
    }
    /* A sample that was cut off lacks its callers, and would be drawn in the wrong place. */
    bool whole =
        perf->parse_state == IN_SAMPLE && perf->stack.frames.count == 0 && perf->held_text.length;
    return ((context->cut && !whole) || end_paragraph(perf)) && waits_finish(&perf->waits);
}

static void *open_reader(struct reader_context *context)
{
    struct perf *perf = allocate(1, sizeof *perf);
    perf->context = perf->waits.context = context;
    perf->stack.namer.context = context;
    perf->stack.namer.notes_modules = true;
    perf->stack.namer.addrs = context->options->naming.addrs;
    recording_merge(
        reader_recording(context),
        &(struct recording){.profiler = PROFILER_PERF,
                            .stacks = {.callers = CALLERS_NOT_RECORDED, .names = NAMES_CONVERTED}},
        NULL);
    fingerprint_secret_init(&perf->stack.secret);
    return perf;
}

static void remap_ids(void *reader, struct remap *remap)
{
    struct perf *perf = reader;
    perf_stack_forget(&perf->stack);
    waits_remap(&perf->waits, remap);
    forget_subjects(perf);
    if (perf->parse_state != IN_SAMPLE)
        return;
    perf->subject.root = remap_stack(remap, perf->subject.root);
    perf->sample.thread = remap_thread(remap, perf->sample.thread);
    for (size_t i = 0; i < perf->stack.frames.count; i++)
        perf->stack.frames.items[i] = remap_frame(remap, perf->stack.frames.items[i]);
    for (size_t i = 0; i < perf->stack.locations.count; i++)
        perf->stack.locations.items[i] = remap_location(remap, perf->stack.locations.items[i]);
}

/* Waits and units span slices, and no batch carries what a worker has learnt for later ones. */
static bool undecided(const void *reader)
{
    const struct perf *perf = reader;
    const struct waits *waits = &perf->waits;
    return waits->has_stacks || waits->has_switches || perf->stated_units.count ||
           (perf->context->reads_a_slice && (waits->threads.count || waits->hides_preemption));
}

static void close_reader(void *reader)
{
    struct perf *perf = reader;
    perf_stack_free(&perf->stack);
    strings_free(&perf->subject_names);
    ARRAY_FREE(perf->subjects);
    strings_free(&perf->stated_events);
    ARRAY_FREE(perf->stated_units);
    buffer_free(&perf->held_text);
    buffer_free(&perf->event);
    waits_free(&perf->waits);
    free(perf);
}

static bool starts_sample(struct span line)
{
    struct perf_header header;
    return !span_starts(line, "\t") && !is_comment(line) && perf_split_header(line, &header) &&
           !header.side_band;
}

static enum confidence detect(struct span head)
{
    enum confidence confidence = CONFIDENCE_NONE;
    bool after_header = false;
    while (head.length) {
        struct span line = span_take_line(&head);
        struct perf_header header;
        struct perf_frame frame;
        if (is_comment(line))
            continue;
        bool tabbed = span_starts(line, "\t");
        bool is_frame = tabbed ? perf_parse_frame(line, &frame) : perf_is_untabbed_frame(line);
        if (is_frame && after_header)
            return CONFIDENCE_HIGH;
        if (is_frame && tabbed && (frame.has_module || span_starts(line, "\t  ")))
            confidence = CONFIDENCE_LOW;
        bool stamped = !tabbed && perf_parse_header(line, &header);
        if (stamped && header.id.length && header.event.length)
            return CONFIDENCE_HIGH;
        after_header = stamped || (!tabbed && perf_parse_stampless_header(line, &header));
        if (after_header && perf_payload_frame(header.payload).length)
            return CONFIDENCE_HIGH;
        if (stamped)
            confidence = CONFIDENCE_LOW;
    }
    return confidence;
}

const struct format perf_format = {
    .name = "perf",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .remap_ids = remap_ids,
    .starts_sample = starts_sample,
    .undecided = undecided,
    .close = close_reader,
};
