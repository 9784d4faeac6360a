/* The output of `go tool pprof -raw`. Samples come first, so all is kept until the end. */
#include "base/number.h"
#include "formats/format.h"
#include "formats/pprof/samples.h"

enum section {
    SECTION_PREAMBLE, /* a prompt, or pprof's messages */
    SECTION_HEADER,
    SECTION_TYPES,
    SECTION_SAMPLES,
    SECTION_LOCATIONS,
    SECTION_MAPPINGS,
};

struct raw_sample {
    uint64_t line;
    size_t first; /* in `numbers`: the values, then the locations */
    size_t depth;
};

struct raw_location {
    uint64_t line;
    uint64_t id;
    uint64_t address;
    uint64_t mapping;
    size_t first; /* in `lines` */
    size_t count;
};

/* One dump. A file may hold several. */
struct raw {
    struct reader_context *context;
    enum section section;
    struct pprof_samples samples;
    ARRAY(struct raw_sample) pending;
    ARRAY(uint64_t) numbers;
    ARRAY(struct raw_location) locations;
    ARRAY(struct pprof_line) lines;
    ARRAY(struct pprof_mapping) mappings;
    struct id_map mapping_ids;
    struct strings texts;
};

static void clear(struct raw *raw)
{
    struct reader_context *context = raw->context;
    pprof_samples_free(&raw->samples);
    ARRAY_FREE(raw->pending);
    ARRAY_FREE(raw->numbers);
    ARRAY_FREE(raw->locations);
    ARRAY_FREE(raw->lines);
    ARRAY_FREE(raw->mappings);
    id_map_free(&raw->mapping_ids);
    strings_free(&raw->texts);
    *raw = (struct raw){.context = context, .samples.context = context};
}

static struct span keep(struct raw *raw, struct span text)
{
    return strings_text(&raw->texts, strings_intern(&raw->texts, text));
}

/* Header */

static bool is_header(struct span line)
{
    static const char *const keys[] = {
        "PeriodType:", "Period:", "Time:", "Duration:", "Comment:", "Doc:"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (span_starts(line, keys[i]))
            return true;
    }
    return false;
}

/* pprof prints four characters of the duration, so "2.62" may be any unit. "30s" is of use. */
static void read_duration(struct raw *raw, struct span line)
{
    double seconds = 0;
    if (span_drop_prefix(&line, "Duration: ") && span_drop_suffix(&line, "s") &&
        parse_real(line, &seconds) && seconds < 1000)
        reader_recording(raw->context)->duration = (int64_t)(seconds * 1e9);
}

/* "samples/count cpu/nanoseconds[dflt]" */
static bool read_types(struct raw *raw, struct span line)
{
    struct span preferred = SPAN("");
    while (line.length) {
        size_t slash = span_find_byte(line, '/');
        if (slash == NOT_FOUND)
            return FAIL(&raw->context->error, "pprof -raw: expected sample types such as "
                                              "'cpu/nanoseconds'");
        struct span type = span_take_field(&line, '/');
        struct span unit = span_take_field(&line, ' ');
        if (span_drop_suffix(&unit, "[dflt]"))
            preferred = type;
        if (!pprof_add_type(&raw->samples, type, unit))
            return false;
    }
    pprof_prefer_type(&raw->samples, preferred);
    raw->section = SECTION_SAMPLES;
    return true;
}

/* Samples */

/* Appends the integers that `text` consists of. False if it holds anything else. */
static bool take_integers(struct raw *raw, struct span text)
{
    for (struct span word; (word = span_take_word(&text)).length;) {
        bool negative = span_drop_prefix(&word, "-");
        uint64_t value = 0;
        if (!span_to_u64(word, &value) || value > INT64_MAX)
            return false;
        ARRAY_PUSH(raw->numbers, negative ? 0 - value : value);
    }
    return true;
}

/* "4 40000000: 7 3 4", or labels such as "phase:[spin]", which are not used. */
static bool read_sample(struct raw *raw, struct span line)
{
    if (span_contains(line, ":["))
        return true;
    size_t first = raw->numbers.count;
    size_t values_end = first + raw->samples.series.count;
    if (span_contains(line, ":") && take_integers(raw, span_take_field(&line, ':')) &&
        raw->numbers.count == values_end && take_integers(raw, line)) {
        ARRAY_PUSH(raw->pending,
                   (struct raw_sample){raw->context->line, first, raw->numbers.count - values_end});
        return true;
    }
    raw->numbers.count = first;
    return reader_skip(raw->context);
}

/* Locations and mappings */

/* Takes "12:" off the start of a line, if a word such as "0x4b72ee" follows, and that word too. */
static bool take_id_and_addresses(struct span *line, uint64_t *id, struct span *addresses)
{
    struct span rest = *line;
    struct span number = span_take_word(&rest);
    *addresses = span_take_word(&rest);
    if (!span_drop_suffix(&number, ":") || !span_to_u64(number, id) ||
        !span_starts(*addresses, "0x"))
        return false;
    *line = span_trim_start(rest);
    return true;
}

/* Takes the first of "0x400000/0x4b8000/0x0". It is 0 if it is no address. */
static uint64_t take_address(struct span *addresses)
{
    struct span hex = span_take_field(addresses, '/');
    uint64_t address = 0;
    return span_drop_prefix(&hex, "0x") && span_hex_to_u64(hex, &address) ? address : 0;
}

/* Takes ":12" off the end. */
static bool take_last_number(struct span *place, uint64_t *number)
{
    size_t colon = span_find_last_byte(*place, ':');
    if (colon == NOT_FOUND || !span_to_u64(span_from(*place, colon + 1), number))
        return false;
    place->length = colon;
    return true;
}

/* "NAME FILE:LINE[:COLUMN] s=START[(SYSTEM NAME)]". The name and the file may hold spaces. */
static bool parse_function(struct span text, struct pprof_line *line)
{
    size_t start = span_find(text, " s=");
    if (start == NOT_FOUND)
        return false;
    struct span name = span_head(text, start);
    size_t path = span_find(name, " /");
    if (path != NOT_FOUND && !span_ends(span_head(name, path), "operator")) {
        line->file = span_from(name, path + 1);
        name = span_head(name, path);
    } else {
        line->file = span_take_last_word(&name);
    }
    line->name = span_trim_end(name);
    uint64_t number = 0;
    for (int i = 0; i < 2 && take_last_number(&line->file, &number); i++)
        line->number = number;
    return true;
}

static bool add_line(struct raw *raw, struct span text)
{
    struct pprof_line line = {.name = SPAN(""), .file = SPAN("")};
    if (raw->locations.count == 0 || !(span_is(text, "??") || parse_function(text, &line)))
        return reader_skip(raw->context);
    if (ARRAY_LAST(raw->locations).count++)
        ARRAY_LAST(raw->lines).inlined = true;
    line.name = keep(raw, pprof_demangle(&raw->samples, line.name));
    line.file = keep(raw, line.file);
    ARRAY_PUSH(raw->lines, line);
    return true;
}

/* "1: 0x4b72ee M=1 [F] FUNCTION", then a line with only a function for each inlining caller. */
static bool read_location(struct raw *raw, struct span line)
{
    struct raw_location location = {.line = raw->context->line, .first = raw->lines.count};
    struct span address;
    if (take_id_and_addresses(&line, &location.id, &address)) {
        location.address = take_address(&address);
        if (span_drop_prefix(&line, "M="))
            span_to_u64(span_take_word(&line), &location.mapping);
        line = span_trim_start(line);
        span_drop_prefix(&line, "[F]");
        line = span_trim_start(line);
        ARRAY_PUSH(raw->locations, location);
    }
    return line.length == 0 || add_line(raw, line);
}

/* "1: 0x400000/0x4b8000/0x0 FILE BUILD-ID [FN][FL]", of which the last three may be empty. */
static bool read_mapping(struct raw *raw, struct span line)
{
    uint64_t id = 0;
    struct span addresses;
    if (!take_id_and_addresses(&line, &id, &addresses))
        return reader_skip(raw->context);
    struct pprof_mapping mapping = {.start = take_address(&addresses), .build_id = SPAN("")};
    take_address(&addresses);
    mapping.offset = take_address(&addresses);

    struct span rest = line;
    struct span flags = span_take_last_word(&rest);
    if (span_starts(flags, "[F") || span_starts(flags, "[LN]") || span_starts(flags, "[IN]"))
        line = rest;
    rest = line;
    struct span build_id = span_take_last_word(&rest);
    if (span_all(build_id, is_hex_digit) && span_trim(rest).length) {
        mapping.build_id = keep(raw, build_id);
        line = rest;
    }
    mapping.file = keep(raw, span_trim(line));
    id_map_set(&raw->mapping_ids, 0, id, (uint32_t)raw->mappings.count);
    ARRAY_PUSH(raw->mappings, mapping);
    return true;
}

/* Putting it together */

static bool add_locations(struct raw *raw)
{
    for (size_t i = 0; i < raw->locations.count; i++) {
        struct raw_location at = raw->locations.items[i];
        uint32_t index = id_map_get(&raw->mapping_ids, 0, at.mapping);
        struct pprof_mapping *mapping = index == NO_ID ? NULL : &raw->mappings.items[index];
        if (!pprof_add_location(&raw->samples, at.id, at.address, mapping,
                                at.count ? &raw->lines.items[at.first] : NULL, at.count)) {
            raw->context->line = at.line;
            return false;
        }
    }
    return true;
}

static bool has_locations(const struct raw *raw, const uint64_t *ids, size_t count)
{
    while (count && pprof_has_location(&raw->samples, ids[count - 1]))
        count--;
    return count == 0;
}

static bool finish(void *reader)
{
    struct raw *raw = reader;
    bool cut = raw->section > SECTION_PREAMBLE && raw->section < SECTION_MAPPINGS;
    raw->context->cut = raw->context->cut || cut;
    if (cut && raw->locations.count)
        raw->locations.count--; /* it may lack the callers that it was inlined into */
    if (!add_locations(raw))
        return false;
    struct pprof_labels labels = pprof_no_labels();
    for (size_t i = 0; i < raw->pending.count; i++) {
        struct raw_sample sample = raw->pending.items[i];
        const uint64_t *values = &raw->numbers.items[sample.first];
        const uint64_t *locations = values + raw->samples.series.count;
        if (cut && !has_locations(raw, locations, sample.depth))
            continue;
        if (!pprof_add_sample(&raw->samples, locations, sample.depth, values, &labels)) {
            raw->context->line = sample.line;
            return false;
        }
    }
    clear(raw);
    return true;
}

static bool read_header(struct raw *raw, struct span line)
{
    if (is_header(line))
        raw->section = SECTION_HEADER;
    if (span_is(line, "Samples:"))
        raw->section = SECTION_TYPES;
    read_duration(raw, line);
    return true;
}

static bool read_line(struct raw *raw, struct span line)
{
    if (raw->section < SECTION_LOCATIONS && span_is(line, "Locations")) {
        raw->section = SECTION_LOCATIONS;
        return true;
    }
    if (raw->section == SECTION_LOCATIONS && span_is(line, "Mappings")) {
        raw->section = SECTION_MAPPINGS;
        return true;
    }
    if (raw->context->unterminated && raw->section < SECTION_MAPPINGS)
        return true;
    switch (raw->section) {
    case SECTION_TYPES:
        return read_types(raw, line);
    case SECTION_SAMPLES:
        return read_sample(raw, line);
    case SECTION_LOCATIONS:
        return read_location(raw, line);
    case SECTION_MAPPINGS:
        return is_header(line) ? finish(raw) && read_header(raw, line) : read_mapping(raw, line);
    default:
        return read_header(raw, line);
    }
}

static bool feed(void *reader, struct span lines)
{
    struct raw *raw = reader;
    for (struct span line; reader_next_line(raw->context, &lines, &line);) {
        raw->samples.input_size += line.length;
        line = span_trim(line);
        if (line.length && !read_line(raw, line))
            return false;
    }
    return true;
}

static void *open_reader(struct reader_context *context)
{
    struct raw *raw = allocate(1, sizeof *raw);
    raw->context = raw->samples.context = context;
    return raw;
}

static void close_reader(void *reader)
{
    clear(reader);
    free(reader);
}

static enum confidence detect(struct span head)
{
    enum {
        MOST_LINES = 100
    };
    bool has_period = false;
    for (int i = 0; i < MOST_LINES && head.length; i++) {
        struct span line = span_trim_end(span_take_line(&head));
        if (span_starts(line, "PeriodType:") || (has_period && span_is(line, "Samples:")))
            return CONFIDENCE_HIGH;
        has_period = has_period || span_starts(line, "Period: ");
    }
    return CONFIDENCE_NONE;
}

const struct format pprof_raw_format = {
    .name = "pprof-raw",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .close = close_reader,
};
