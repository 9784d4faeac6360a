/* The Callgrind format, which Cachegrind, Xdebug and others write too. */
#include <inttypes.h>

#include "base/number.h"
#include "formats/callgrind/names.h"
#include "formats/callgrind/units.h"
#include "formats/format.h"

enum {
    MOST_EVENTS = 64
};

/* Each kind of name has abbreviations of its own. */
enum space {
    SPACE_OBJECT,
    SPACE_FILE,
    SPACE_FUNCTION,
    SPACE_DESCRIPTION, /* not an abbreviation: from an event's name to its long name */
};

/* The names that position lines set. */
enum slot {
    SLOT_OBJECT,
    SLOT_FILE,
    SLOT_SOURCE, /* the file of the current line, which differs in inlined code */
    SLOT_FUNCTION,
    SLOT_CALLED_OBJECT, /* NO_ID unless it was set for this call; so is the next */
    SLOT_CALLED_FILE,
    SLOT_CALLED_FUNCTION,
    SLOT_JUMP, /* read only for the abbreviations that it may define */
    SLOTS,
};

struct callgrind {
    struct reader_context *context;
    struct callgrind_graph graph;
    struct id_map abbreviations; /* to ids in the graph's texts, as the slots are */
    uint32_t slots[SLOTS];
    uint32_t function; /* or NO_ID */
    bool in_call;      /* the next cost line is that of a call */

    size_t positions;
    size_t line_position; /* which of them is the line; or NOT_FOUND */
    uint64_t line;        /* the last one, which the next may be relative to */
    size_t column_count;
    uint32_t columns[MOST_EVENTS]; /* the event of each */
    uint64_t part_total;           /* of the first column */
    int64_t pid;
    uint32_t thread;

    bool started; /* a line of the format has been seen */
    bool from_valgrind;
    bool wants_totals; /* Callgrind itself ends each part with them */
};

static bool skip(struct callgrind *reader)
{
    if (reader->context->unterminated)
        reader->context->cut = true;
    return !reader->started || reader->context->unterminated || reader_skip(reader->context);
}

static bool parse_magnitude(struct span word, uint64_t *cost)
{
    return span_to_u64(word, cost) ||
           (span_drop_prefix(&word, "0x") && span_hex_to_u64(word, cost));
}

/* Cachegrind writes a dot for nothing, and Xdebug negative costs for memory that was freed. */
static bool parse_cost(struct span word, uint64_t *cost, bool *negative)
{
    *negative = false;
    if (parse_magnitude(word, cost))
        return true;
    bool valid = span_is(word, ".");
    if (span_drop_prefix(&word, "-")) {
        bool fits = parse_magnitude(word, cost);
        valid = fits || span_all(word, is_digit);
        *negative = !fits || *cost > 0;
    }
    *cost = 0;
    return valid;
}

/* Costs */

static uint32_t take_call(struct callgrind *reader)
{
    uint32_t *slots = reader->slots;
    struct callgrind_key callee = {
        .name = slots[SLOT_CALLED_FUNCTION],
        .file = slots[slots[SLOT_CALLED_FILE] == NO_ID ? SLOT_SOURCE : SLOT_CALLED_FILE],
        .object = slots[slots[SLOT_CALLED_OBJECT] == NO_ID ? SLOT_OBJECT : SLOT_CALLED_OBJECT],
        .thread = reader->thread,
    };
    slots[SLOT_CALLED_FILE] = slots[SLOT_CALLED_OBJECT] = NO_ID;
    return callgrind_call(&reader->graph, reader->function,
                          callgrind_function(&reader->graph, callee));
}

/* "12", "+3", "-3", or "*" for the same line. */
static void read_line_number(struct callgrind *reader, struct span word)
{
    bool forward = span_drop_prefix(&word, "+");
    bool back = !forward && span_drop_prefix(&word, "-");
    uint64_t number = 0;
    if (parse_magnitude(word, &number))
        reader->line = back ? reader->line - number : (forward ? reader->line : 0) + number;
}

/* Gives a site the current line, and returns its id; NO_ID if lines are not kept. */
static uint32_t locate(struct callgrind *reader, struct callgrind_site site)
{
    if (!reader_keeps_lines(reader->context))
        return NO_ID;
    struct span file = strings_text(&reader->graph.texts, reader->slots[SLOT_SOURCE]);
    site.location = reader_line(reader->context, callgrind_path(file), reader->line);
    return callgrind_site(&reader->graph, site);
}

static bool read_costs(struct callgrind *reader, struct span line)
{
    bool in_call = reader->in_call;
    reader->in_call = false;
    if (reader->function == NO_ID || reader->column_count == 0)
        return skip(reader);
    for (size_t i = 0; i < reader->positions && line.length; i++) {
        struct span position = span_take_word(&line);
        if (i == reader->line_position)
            read_line_number(reader, position);
    }
    uint64_t costs[MOST_EVENTS];
    bool negative[MOST_EVENTS];
    size_t count = 0;
    for (; count < reader->column_count && line.length; count++) {
        if (!parse_cost(span_take_word(&line), &costs[count], &negative[count]))
            return skip(reader);
    }
    struct callgrind_site site = {reader->function, in_call ? take_call(reader) : NO_ID,
                                  NO_LOCATION};
    uint32_t id = locate(reader, site);
    for (size_t i = 0; i < count; i++) {
        struct callgrind_event *event = &reader->graph.events.items[reader->columns[i]];
        callgrind_charge(event, site, id, costs[i]);
        event->negatives += negative[i];
    }
    if (count && !in_call)
        reader->part_total += MIN(costs[0], UINT64_MAX - reader->part_total);
    return true;
}

/* Positions */

/* Reads "name", "(3) name" or "(3)". */
static bool read_name(struct callgrind *reader, enum space space, struct span text, uint32_t *name)
{
    struct span rest = text;
    uint64_t id = 0;
    bool abbreviated = span_drop_prefix(&rest, "(") && span_contains(rest, ")") &&
                       span_to_u64(span_take_field(&rest, ')'), &id);
    if (abbreviated && rest.length == 0) {
        *name = id_map_get(&reader->abbreviations, space, id);
        /* Some writers never name an object or a file, and the stacks can do without. */
        if (*name == NO_ID && space != SPACE_FUNCTION)
            *name = strings_intern(&reader->graph.texts, SPAN("???"));
        return *name != NO_ID || FAIL(&reader->context->error,
                                      "callgrind: the name (%" PRIu64 ") was never defined", id);
    }
    *name = strings_intern(&reader->graph.texts, abbreviated ? span_trim_start(rest) : text);
    if (abbreviated)
        id_map_set(&reader->abbreviations, space, id, *name);
    return true;
}

static void begin_function(struct callgrind *reader)
{
    uint32_t *slots = reader->slots;
    struct callgrind_key key = {slots[SLOT_FUNCTION], slots[SLOT_FILE], slots[SLOT_OBJECT],
                                reader->thread, 0};
    reader->function = callgrind_function(&reader->graph, key);
    reader->graph.functions.items[reader->function].described = true;
    reader->in_call = false;
}

static bool read_position(struct callgrind *reader, struct span key, struct span value)
{
    static const struct {
        const char *key;
        enum space space;
        enum slot slot;
    } specs[] = {
        {"cfn", SPACE_FUNCTION, SLOT_CALLED_FUNCTION},
        {"cfi", SPACE_FILE, SLOT_CALLED_FILE},
        {"cfl", SPACE_FILE, SLOT_CALLED_FILE},
        {"cob", SPACE_OBJECT, SLOT_CALLED_OBJECT},
        {"fn", SPACE_FUNCTION, SLOT_FUNCTION},
        {"fl", SPACE_FILE, SLOT_FILE},
        {"fi", SPACE_FILE, SLOT_SOURCE},
        {"fe", SPACE_FILE, SLOT_SOURCE},
        {"ob", SPACE_OBJECT, SLOT_OBJECT},
        {"jfi", SPACE_FILE, SLOT_JUMP},
        {"jfn", SPACE_FUNCTION, SLOT_JUMP},
        {"frfn", SPACE_FUNCTION, SLOT_JUMP},
    };
    reader->in_call = span_is(key, "calls");
    if (reader->in_call || span_is(key, "jump") || span_is(key, "jcnd") || span_is(key, "rec"))
        return true;
    size_t i = 0;
    while (i < COUNT_OF(specs) && !span_is(key, specs[i].key))
        i++;
    if (i == COUNT_OF(specs))
        return skip(reader);
    if (!read_name(reader, specs[i].space, value, &reader->slots[specs[i].slot]))
        return false;
    if (specs[i].slot == SLOT_FILE || specs[i].slot == SLOT_FUNCTION)
        reader->slots[SLOT_SOURCE] = reader->slots[SLOT_FILE];
    if (specs[i].slot == SLOT_FUNCTION)
        begin_function(reader);
    return true;
}

/* Headers */

static bool add_column(struct callgrind *reader, struct span name)
{
    struct callgrind_graph *graph = &reader->graph;
    uint32_t described =
        id_map_get(&reader->abbreviations, SPACE_DESCRIPTION, strings_find(&graph->texts, name));
    struct span description =
        described == NO_ID ? SPAN("") : strings_text(&graph->texts, described);
    uint16_t series = 0;
    if (!reader_series(reader->context,
                       event_type_by_unit(name, span_of(callgrind_unit(name, description))),
                       &series))
        return false;
    uint32_t event = 0;
    while (event < graph->events.count && graph->events.items[event].series != series)
        event++;
    if (event == MOST_EVENTS || reader->column_count == MOST_EVENTS)
        return FAIL(&reader->context->error, "callgrind: more than the limit of %d events",
                    MOST_EVENTS);
    if (event == graph->events.count)
        ARRAY_PUSH(graph->events, (struct callgrind_event){.series = series});
    reader->columns[reader->column_count++] = event;
    return true;
}

static bool read_events(struct callgrind *reader, struct span names)
{
    reader->started = true;
    reader->wants_totals = reader->from_valgrind;
    reader->column_count = 0;
    reader->part_total = 0;
    while (names.length) {
        if (!add_column(reader, span_take_word(&names)))
            return false;
    }
    if (reader->column_count)
        reader_series_at(reader->context, reader->graph.events.items[0].series)->preferred = true;
    return true;
}

static void read_positions(struct callgrind *reader, struct span names)
{
    reader->line = 0;
    reader->line_position = NOT_FOUND;
    for (reader->positions = 0; names.length; reader->positions++) {
        if (span_is(span_take_word(&names), "line"))
            reader->line_position = reader->positions;
    }
}

static void read_description(struct callgrind *reader, struct span value)
{
    struct strings *texts = &reader->graph.texts;
    uint32_t event = strings_intern(texts, span_trim(span_take_field(&value, ':')));
    id_map_set(&reader->abbreviations, SPACE_DESCRIPTION, event,
               strings_intern(texts, span_head(value, 200)));
}

static void check_totals(struct callgrind *reader, struct span value)
{
    uint64_t stated = 0;
    bool has_negatives =
        reader->column_count && reader->graph.events.items[reader->columns[0]].negatives;
    if (!has_negatives && parse_magnitude(span_take_word(&value), &stated) &&
        stated != reader->part_total)
        reader_warn(reader->context,
                    "its costs do not add up to its 'totals:' line; it may be damaged");
    reader->wants_totals = false;
}

static void read_thread(struct callgrind *reader, struct span number)
{
    const char *command = reader_recording(reader->context)->command;
    struct span words = {command ? command : "", command ? strnlen(command, 256) : 0};
    reader->thread = reader_thread(reader->context, span_basename(span_take_word(&words)),
                                   reader->pid, thread_parse_id(number));
}

/* Unknown keys are allowed. */
static bool read_header(struct callgrind *reader, struct span key, struct span value)
{
    struct input *input = reader_input(reader->context);
    if (span_is(key, "events"))
        return read_events(reader, value);
    if (span_is(key, "positions")) {
        read_positions(reader, value);
    } else if (span_is(key, "creator")) {
        input->recording.version = reader_keep(reader->context, value);
        reader->from_valgrind = span_starts(value, "callgrind-");
    } else if (span_is(key, "cmd")) {
        input->recording.command = reader_keep(reader->context, value);
    } else if (span_is(key, "pid")) {
        reader->pid = thread_parse_id(value);
    } else if (span_is(key, "thread")) {
        read_thread(reader, value);
    } else if (span_is(key, "event")) {
        read_description(reader, value);
    } else if (span_is(key, "totals")) {
        check_totals(reader, value);
    }
    return true;
}

/* Lines */

static bool read_line(struct callgrind *reader, struct span line)
{
    if (line.length == 0 || line.data[0] == '#')
        return true;
    if (reader->context->unterminated && reader->wants_totals && !span_starts(line, "totals:"))
        return skip(reader);
    if (is_digit(line.data[0]) || is_one_of(line.data[0], "+-*"))
        return read_costs(reader, line);
    struct span key = span_head(line, span_count(line, is_letter));
    struct span rest = span_from(line, key.length);
    if (span_drop_prefix(&rest, "="))
        return read_position(reader, key, span_trim_start(rest));
    if (key.length && span_drop_prefix(&rest, ":"))
        return read_header(reader, key, span_trim_start(rest));
    return skip(reader);
}

static bool feed(void *state, struct span lines)
{
    struct callgrind *reader = state;
    for (struct span line; reader_next_line(reader->context, &lines, &line);) {
        if (!read_line(reader, span_trim(line)))
            return false;
    }
    return true;
}

static void warn_of_negatives(struct callgrind *reader)
{
    for (size_t i = 0; i < reader->graph.events.count; i++) {
        const struct callgrind_event *event = &reader->graph.events.items[i];
        if (event->negatives)
            reader_warn(reader->context, "took %s of %s for zero, so its total is too high",
                        format_counted(event->negatives, "negative cost").text,
                        reader_series_at(reader->context, event->series)->event);
    }
}

static bool finish(void *state)
{
    struct callgrind *reader = state;
    if (!reader->started)
        return FAIL(&reader->context->error, "callgrind: there is no 'events:' line");
    reader->context->cut = reader->context->cut || reader->wants_totals;
    warn_of_negatives(reader);
    callgrind_link_calls(&reader->graph);
    return callgrind_add_stacks(&reader->graph, reader->context);
}

static void *open_reader(struct reader_context *context)
{
    struct callgrind *reader = allocate(1, sizeof *reader);
    *reader = (struct callgrind){
        .context = context, .function = NO_ID, .positions = 1, .pid = NO_PID, .thread = NO_ID};
    uint32_t unknown = strings_intern(&reader->graph.texts, SPAN("???"));
    for (size_t i = 0; i < SLOTS; i++)
        reader->slots[i] = unknown;
    reader->slots[SLOT_CALLED_FILE] = reader->slots[SLOT_CALLED_OBJECT] = NO_ID;
    return reader;
}

static void close_reader(void *state)
{
    struct callgrind *reader = state;
    callgrind_graph_free(&reader->graph);
    id_map_free(&reader->abbreviations);
    free(reader);
}

static enum confidence detect(struct span head)
{
    enum {
        MOST_LINES = 200
    };
    bool has_version = false;
    bool has_events = false;
    for (int i = 0; i < MOST_LINES && head.length; i++) {
        struct span line = span_trim_end(span_take_line(&head));
        /* The early signs matter: "cmd: sh -c a;b 3" alone would pass for a folded stack. */
        if (span_is(line, "# callgrind format") || span_starts(line, "desc: I1 cache:") ||
            (has_version && span_starts(line, "creator: ")) ||
            (has_events && span_starts(line, "fn=")))
            return CONFIDENCE_HIGH;
        has_version = has_version || span_is(line, "version: 1");
        has_events = has_events || span_starts(line, "events:");
    }
    return CONFIDENCE_NONE;
}

const struct format callgrind_format = {
    .name = "callgrind",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .close = close_reader,
};
