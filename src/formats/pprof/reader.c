/*
 * pprof's profile.proto. Its tables may come in any order and refer to one another, so the file
 * is kept whole and walked once for each.
 */
#include <inttypes.h>

#include "base/number.h"
#include "formats/format.h"
#include "formats/pprof/escape.h"
#include "formats/pprof/protobuf.h"
#include "formats/pprof/prune.h"
#include "formats/pprof/samples.h"
#include "formats/pprof/schema.h"

#define STEP_BYTES ((size_t)64 * 1024)

struct pprof {
    struct reader_context *context;
    struct buffer bytes;
    struct wire_file file;
    struct wire whole; /* without a last field that is cut off */
    size_t pass;
    struct wire rest; /* of the current pass */
    struct span drop;
    struct span keep;
    struct span preferred;
    struct pprof_samples samples;
    struct pprof_prune *prune;
    ARRAY(struct span) strings;
    integer_list comments;
    size_t type_count;
    ARRAY(struct pprof_mapping) mappings;
    ARRAY(struct pprof_line) functions;
    struct id_map ids; /* into the two arrays above, by their field number */

    ARRAY(struct pprof_line) lines; /* of the location being read */
    integer_list locations;         /* of the sample being read */
    integer_list values;
};

static struct span string_at(const struct pprof *pprof, const struct wire *place, uint64_t index)
{
    if (index < pprof->strings.count)
        return pprof->strings.items[index];
    wire_fail(place, "string %" PRIu64 " is named, but there are only %zu", index,
              pprof->strings.count);
    return SPAN("");
}

/* For details without which the stacks are still right. */
static struct span string_or_none(const struct pprof *pprof, uint64_t index)
{
    return index < pprof->strings.count ? pprof->strings.items[index] : SPAN("");
}

static void read_string(struct pprof *pprof, struct wire text)
{
    if (pprof->strings.count == 0 && wire_left(&text))
        wire_fail(&text, "the first string is not empty");
    ARRAY_PUSH(pprof->strings, wire_text(&text, wire_left(&text)));
}

static void read_type(struct pprof *pprof, struct wire message)
{
    uint64_t fields[8];
    protobuf_record(message, 1U << TYPE_NAME | 1U << TYPE_UNIT, fields);
    struct span name = string_at(pprof, &message, fields[TYPE_NAME]);
    struct span unit = string_at(pprof, &message, fields[TYPE_UNIT]);
    pprof->type_count++;
    if (is_exported(&pprof->samples.exported))
        exported_add_type(&pprof->samples.exported, name, unit);
    else if (wire_ok(&message) && !pprof_add_type(&pprof->samples, name, unit))
        wire_locate_error(&message);
}

static void read_mapping(struct pprof *pprof, struct wire message)
{
    uint64_t fields[8];
    protobuf_record(message,
                    1U << MAPPING_ID | 1U << MAPPING_START | 1U << MAPPING_OFFSET |
                        1U << MAPPING_FILE | 1U << MAPPING_BUILD_ID,
                    fields);
    struct pprof_mapping mapping = {.file = string_at(pprof, &message, fields[MAPPING_FILE]),
                                    .start = fields[MAPPING_START],
                                    .offset = fields[MAPPING_OFFSET]};
    mapping.build_id = string_or_none(pprof, fields[MAPPING_BUILD_ID]);
    id_map_set(&pprof->ids, PROFILE_MAPPING, fields[MAPPING_ID], (uint32_t)pprof->mappings.count);
    ARRAY_PUSH(pprof->mappings, mapping);
}

static void read_function(struct pprof *pprof, struct wire message)
{
    uint64_t fields[8];
    protobuf_record(message,
                    1U << FUNCTION_ID | 1U << FUNCTION_NAME | 1U << FUNCTION_SYSTEM_NAME |
                        1U << FUNCTION_FILE,
                    fields);
    struct pprof_line function = {.name = string_at(pprof, &message, fields[FUNCTION_NAME]),
                                  .file = string_or_none(pprof, fields[FUNCTION_FILE])};
    if (is_exported(&pprof->samples.exported)) {
        function.kind =
            exported_kind(function.name, string_or_none(pprof, fields[FUNCTION_SYSTEM_NAME]));
        function.has_kind = function.kind != KIND_COUNT;
    } else {
        if (function.name.length == 0)
            function.name = string_at(pprof, &message, fields[FUNCTION_SYSTEM_NAME]);
        function.name = pprof_demangle(&pprof->samples, function.name);
    }
    if (wire_ok(&message) && !pprof_charge_name(&pprof->samples, function.name))
        wire_locate_error(&message);
    function.dropped = pprof_prune_drops(pprof->prune, function.name);
    id_map_set(&pprof->ids, PROFILE_FUNCTION, fields[FUNCTION_ID],
               (uint32_t)pprof->functions.count);
    ARRAY_PUSH(pprof->functions, function);
}

static void read_line(struct pprof *pprof, struct wire message)
{
    uint64_t fields[8];
    protobuf_record(message, 1U << LINE_FUNCTION | 1U << LINE_NUMBER, fields);
    uint32_t function = id_map_get(&pprof->ids, PROFILE_FUNCTION, fields[LINE_FUNCTION]);
    if (function == NO_ID) {
        if (fields[LINE_FUNCTION])
            wire_fail(&message, "a location names function %" PRIu64 ", which is not defined",
                      fields[LINE_FUNCTION]);
        return;
    }
    if (pprof->lines.count)
        ARRAY_LAST(pprof->lines).inlined = true;
    ARRAY_PUSH(pprof->lines, pprof->functions.items[function]);
    ARRAY_LAST(pprof->lines).number = fields[LINE_NUMBER];
}

static void read_location(struct pprof *pprof, struct wire message)
{
    uint64_t fields[8];
    protobuf_record(message, 1U << LOCATION_ID | 1U << LOCATION_MAPPING | 1U << LOCATION_ADDRESS,
                    fields);
    pprof->lines.count = 0;
    struct wire rest = message;
    for (struct protobuf_field field; protobuf_next(&rest, &field);) {
        if (field.number == LOCATION_LINE)
            read_line(pprof, protobuf_bytes(field));
    }
    /* pprof itself takes an undefined mapping for none. */
    uint32_t index = id_map_get(&pprof->ids, PROFILE_MAPPING, fields[LOCATION_MAPPING]);
    struct pprof_mapping *mapping = index == NO_ID ? NULL : &pprof->mappings.items[index];
    if (wire_ok(&message) &&
        !pprof_add_location(&pprof->samples, fields[LOCATION_ID], fields[LOCATION_ADDRESS], mapping,
                            pprof->lines.items, pprof->lines.count))
        wire_locate_error(&message);
}

static void read_label(const struct pprof *pprof, struct wire message, struct pprof_labels *labels)
{
    uint64_t fields[8];
    protobuf_record(message, 1U << LABEL_KEY | 1U << LABEL_TEXT | 1U << LABEL_NUMBER, fields);
    pprof_labels_add(labels, string_or_none(pprof, fields[LABEL_KEY]),
                     string_or_none(pprof, fields[LABEL_TEXT]), (int64_t)fields[LABEL_NUMBER]);
}

static void read_sample(struct pprof *pprof, struct wire message)
{
    struct pprof_labels labels = pprof_no_labels();
    pprof->locations.count = pprof->values.count = 0;
    struct wire rest = message;
    for (struct protobuf_field field; protobuf_next(&rest, &field);) {
        if (field.number == SAMPLE_LOCATION)
            protobuf_integers(field, &pprof->locations);
        else if (field.number == SAMPLE_VALUE)
            protobuf_integers(field, &pprof->values);
        else if (field.number == SAMPLE_LABEL)
            read_label(pprof, protobuf_bytes(field), &labels);
    }
    if (pprof->values.count != pprof->type_count)
        wire_fail(&message, "a sample's values number %zu, but the sample types %zu",
                  pprof->values.count, pprof->type_count);
    if (wire_ok(&message) &&
        !pprof_add_sample(&pprof->samples, pprof->locations.items, pprof->locations.count,
                          pprof->values.items, &labels))
        wire_locate_error(&message);
}

static void read_setting(struct pprof *pprof, struct protobuf_field field)
{
    if (field.number == PROFILE_DROP_FRAMES)
        pprof->drop = string_at(pprof, &field.content, protobuf_integer(field));
    else if (field.number == PROFILE_KEEP_FRAMES)
        pprof->keep = string_at(pprof, &field.content, protobuf_integer(field));
    else if (field.number == PROFILE_DEFAULT_TYPE)
        pprof->preferred = string_at(pprof, &field.content, protobuf_integer(field));
    else if (field.number == PROFILE_TIME && protobuf_integer(field) <= LATEST_TIME &&
             !reader_recording(pprof->context)->clock.wall)
        reader_recording(pprof->context)->clock.wall = (int64_t)protobuf_integer(field);
    else if (field.number == PROFILE_DURATION && protobuf_integer(field) <= INT64_MAX)
        reader_recording(pprof->context)->duration = (int64_t)protobuf_integer(field);
}

static void note_comments(struct pprof *pprof, struct protobuf_field field)
{
    if (field.number == PROFILE_COMMENT)
        protobuf_integers(field, &pprof->comments);
}

static void undo_escapes(struct pprof *pprof)
{
    bool escaped = false;
    for (size_t i = 0; i < pprof->comments.count; i++)
        escaped |= span_is(string_or_none(pprof, pprof->comments.items[i]), ESCAPED_COMMENT);
    for (size_t i = 0; i < pprof->strings.count && escaped; i++) {
        struct span *text = &pprof->strings.items[i];
        if (text->length)
            text->length =
                pprof_unescape(pprof->bytes.data + (text->data - pprof->bytes.data), text->length);
    }
}

/* They tell whether this is an export, and so how all the rest is read. */
static void read_comments(struct pprof *pprof)
{
    struct exported *exported = &pprof->samples.exported;
    if (pprof->strings.count == 0)
        wire_fail(&pprof->rest,
                  "the table of names is missing; if the file is cut off, copy it again");
    undo_escapes(pprof);
    for (size_t i = 0; i < pprof->comments.count && wire_ok(&pprof->rest); i++) {
        struct span comment = string_or_none(pprof, pprof->comments.items[i]);
        if (!pprof_charge_name(&pprof->samples, comment) ||
            !facts_read(&exported->facts, pprof->context, comment))
            wire_locate_error(&pprof->rest);
    }
    if (is_exported(exported))
        facts_finish(&exported->facts, pprof->context);
}

static void apply_settings(struct pprof *pprof)
{
    struct input *input = reader_input(pprof->context);
    /* Where the times tell the same, they stay right under --window. */
    if (input->first_time != NO_TIME &&
        input->recording.duration == input->last_time - input->first_time)
        input->recording.duration = 0;
    if (!is_exported(&pprof->samples.exported))
        pprof_prefer_type(&pprof->samples, pprof->preferred);
    else if (!exported_add_series(&pprof->samples.exported, pprof->preferred))
        wire_locate_error(&pprof->rest);
    pprof->prune = pprof->drop.length ? pprof_prune_open(pprof->drop, pprof->keep) : NULL;
    if (pprof->drop.length && !pprof->prune)
        reader_warn(pprof->context,
                    "its pattern of frames to drop is not valid, so all frames are shown");
}

/* The stream takes an input's number of lines from here, and an export has its recording's. */
static void restore_line_count(struct pprof *pprof)
{
    pprof->context->line =
        pprof->context->cut ? 0 : pprof->samples.exported.facts.recording.text.lines;
}

static const struct pass {
    uint64_t number; /* of the fields that it reads */
    void (*read)(struct pprof *pprof, struct wire message);
    void (*read_other)(struct pprof *pprof, struct protobuf_field field); /* may be NULL */
    void (*end)(struct pprof *pprof);                                     /* may be NULL */
    double done; /* roughly how much of all work, after it */
} passes[] = {
    {PROFILE_STRING, read_string, note_comments, read_comments, 0.02},
    {PROFILE_SAMPLE_TYPE, read_type, read_setting, apply_settings, 0.04},
    {PROFILE_MAPPING, read_mapping, NULL, NULL, 0.06},
    {PROFILE_FUNCTION, read_function, NULL, NULL, 0.1},
    {PROFILE_LOCATION, read_location, NULL, NULL, 0.2},
    {PROFILE_SAMPLE, read_sample, NULL, restore_line_count, 1},
};

/* Reads on in the current pass, and returns whether that has ended. */
static bool continue_pass(struct pprof *pprof, const struct pass *pass)
{
    struct wire *rest = &pprof->rest;
    struct protobuf_field field;
    for (size_t stop = rest->at + STEP_BYTES; rest->at < stop;) {
        /* The first pass finds where the whole fields end. */
        if (pass == passes && protobuf_is_cut(*rest)) {
            pprof->context->cut |= rest->at < rest->end;
            pprof->whole.end = rest->end = rest->at;
        }
        if (!protobuf_next(rest, &field))
            return true;
        if (field.number == pass->number)
            pass->read(pprof, protobuf_bytes(field));
        else if (pass->read_other)
            pass->read_other(pprof, field);
    }
    return false;
}

static bool feed(void *reader, struct span bytes)
{
    buffer_append(&((struct pprof *)reader)->bytes, bytes);
    return true;
}

static enum step_result step(void *reader)
{
    struct pprof *pprof = reader;
    struct reader_context *context = pprof->context;
    if (!pprof->whole.file) {
        pprof->file = (struct wire_file){
            .bytes = buffer_span(&pprof->bytes), .format = "pprof", .error = &context->error};
        pprof->samples.input_size = pprof->bytes.length;
        pprof->rest = pprof->whole = wire_whole(&pprof->file);
    }
    const struct pass *pass = &passes[pprof->pass];
    bool ended = continue_pass(pprof, pass);
    double before = pass == passes ? 0 : pass[-1].done;
    context->share =
        before + (pass->done - before) * share_of((double)pprof->rest.at, (double)pprof->whole.end);
    if (ended && pass->end && !pprof->file.failed)
        pass->end(pprof);
    if (ended) {
        pprof->rest = pprof->whole;
        pprof->pass++;
    }
    if (!pprof->file.failed)
        return pprof->pass < COUNT_OF(passes) ? STEP_MORE : STEP_DONE;
    if (context->cut)
        error_set(&context->error,
                  "pprof data, byte %zu: cut off before the end of the tables that the samples "
                  "need; copy the file again",
                  pprof->whole.end);
    return STEP_FAILED;
}

static void *open_reader(struct reader_context *context)
{
    struct pprof *pprof = allocate(1, sizeof *pprof);
    pprof->context = pprof->samples.context = pprof->samples.exported.context = context;
    return pprof;
}

static void close_reader(void *reader)
{
    struct pprof *pprof = reader;
    buffer_free(&pprof->bytes);
    pprof_samples_free(&pprof->samples);
    pprof_prune_close(pprof->prune);
    ARRAY_FREE(pprof->strings);
    ARRAY_FREE(pprof->comments);
    ARRAY_FREE(pprof->mappings);
    ARRAY_FREE(pprof->functions);
    id_map_free(&pprof->ids);
    ARRAY_FREE(pprof->lines);
    ARRAY_FREE(pprof->locations);
    ARRAY_FREE(pprof->values);
    free(pprof);
}

/* Detection */

/* Whether a field of the profile holds the message that its number calls for. */
static bool is_typical_message(struct protobuf_field outer)
{
    /* Bit n is set if the message's field n is an integer. */
    static const unsigned integers[] = {
        [PROFILE_SAMPLE_TYPE] = 0x06, [PROFILE_MAPPING] = 0xfe,     [PROFILE_LOCATION] = 0x2e,
        [PROFILE_FUNCTION] = 0x3e,    [PROFILE_PERIOD_TYPE] = 0x06,
    };
    uint64_t values[8];
    struct wire message = protobuf_bytes(outer);
    protobuf_record(message, integers[outer.number], values);
    struct protobuf_field first;
    return protobuf_next(&message, &first) && first.number <= 2;
}

/*
 * There is no magic number. The verdict rests on the first few fields alone, so it is the same
 * for any longer head, and damage further on is reported as damage.
 */
static enum confidence detect(struct span head)
{
    enum {
        CONVINCING = 3,
        MOST_FIELDS = 32
    };
    struct error ignored;
    struct wire_file file = {.bytes = head, .format = "pprof", .error = &ignored};
    struct wire rest = wire_whole(&file);
    unsigned signs = 0;
    bool has_strings = false;
    struct protobuf_field field;
    for (int i = 0; i < MOST_FIELDS && signs < CONVINCING && protobuf_next(&rest, &field); i++) {
        if (field.number == PROFILE_STRING) {
            struct wire text = protobuf_bytes(field);
            if (!has_strings && wire_left(&text))
                return CONFIDENCE_NONE;
            has_strings = true;
            signs++;
        } else if (field.number < PROFILE_STRING || field.number == PROFILE_PERIOD_TYPE) {
            signs += is_typical_message(field);
        }
    }
    return signs == CONVINCING && !file.failed ? CONFIDENCE_HIGH : CONFIDENCE_NONE;
}

const struct format pprof_format = {
    .name = "pprof",
    .reading = READS_CHUNKS,
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .step = step,
    .close = close_reader,
};
