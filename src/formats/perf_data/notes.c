#include "formats/perf_data/notes.h"

#include "formats/perf_data/layout.h"

/* Keys and values follow, each ended by a NUL. */
#define FACTS_MARK "ncflame facts"

enum {
    LONGEST_VALUE = 8192 /* a record has less than 64 KiB */
};

static void append_field(struct buffer *out, struct span text)
{
    buffer_append(out, span_head(text, LONGEST_VALUE));
    buffer_append(out, (struct span){"", 1});
}

void notes_append_facts(struct buffer *out, const struct recording *facts)
{
    struct buffer body = {0};
    append_field(&body, SPAN(FACTS_MARK));
    for (struct stated_fact fact = {0}; recording_next_fact(facts, &fact);) {
        append_field(&body, span_of(fact.key));
        append_field(&body, buffer_span(&fact.value));
    }
    while (body.length % sizeof(uint64_t))
        append_field(&body, SPAN(""));
    struct perf_record_header header = {.type = RECORD_EVENT_TYPE,
                                        .size = (uint16_t)(sizeof header + body.length)};
    buffer_append(out, (struct span){(const char *)&header, sizeof header});
    buffer_append(out, buffer_span(&body));
    buffer_free(&body);
}

bool notes_read(struct reader_context *context, struct span body)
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
