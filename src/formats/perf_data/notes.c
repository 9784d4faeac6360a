#include "formats/perf_data/notes.h"

#include "formats/perf_data/layout.h"

/* Keys and values follow, each ended by a NUL. */
#define FACTS_MARK "ncflame facts"

void notes_append(struct buffer *out, const struct span *fields, size_t count)
{
    struct perf_record_header header = {.type = RECORD_EVENT_TYPE};
    size_t start = out->length;
    buffer_append(out, (struct span){(const char *)&header, sizeof header});
    for (size_t i = 0; i < count || (out->length - start) % sizeof(uint64_t); i++) {
        buffer_append(out, i < count ? span_head(fields[i], LONGEST_NOTE_FIELD) : SPAN(""));
        buffer_add_byte(out, '\0');
    }
    header.size = (uint16_t)(out->length - start);
    memcpy(out->data + start, &header, sizeof header);
}

void notes_append_facts(struct buffer *out, const struct recording *facts)
{
    struct arena texts = {0};
    ARRAY(struct span) fields = {0};
    ARRAY_PUSH(fields, SPAN(FACTS_MARK));
    for (struct stated_fact fact = {0}; recording_next_fact(facts, &fact);) {
        ARRAY_PUSH(fields, span_of(fact.key));
        ARRAY_PUSH(fields, arena_copy(&texts, buffer_span(&fact.value)));
    }
    notes_append(out, fields.items, fields.count);
    ARRAY_FREE(fields);
    arena_free(&texts);
}

bool notes_read_facts(struct reader_context *context, struct span body)
{
    if (!span_is(span_take_field(&body, '\0'), FACTS_MARK))
        return false;
    while (body.length) {
        struct span key = span_take_field(&body, '\0');
        recording_set_fact(reader_recording(context), key, span_take_field(&body, '\0'),
                           &context->builder->profile.texts);
    }
    return true;
}
