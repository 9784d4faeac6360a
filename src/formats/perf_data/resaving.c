#include "formats/perf_data/resaving.h"

#include "formats/perf_data/notes.h"

#define WORD sizeof(uint64_t)

/* Keeps a record within its 64 KiB. */
#define MOST_ADDRESSES 6000U

static void add_word(struct buffer *out, uint64_t word)
{
    buffer_append(out, (struct span){(const char *)&word, sizeof word});
}

static void add_header(struct buffer *out, struct perf_record_header header)
{
    buffer_append(out, (struct span){(const char *)&header, sizeof header});
}

void resaving_begin(struct resaving *resaving, struct buffer *out)
{
    resaving->out = out;
    if (!out)
        return;
    add_word(out, PERF_MAGIC);
    add_word(out, PERF_STREAM_HEADER_SIZE);
}

static bool has_copies(const struct perf_attributes *attributes)
{
    return attributes->fields & FIELD_USER_STACK;
}

static void add_attributes(struct resaving *resaving, const struct perf_record *record)
{
    struct perf_attributes attributes = {0};
    size_t known =
        offsetof(struct perf_attributes, user_stack_size) + sizeof attributes.user_stack_size;
    size_t start = resaving->out->length + sizeof record->header;
    buffer_append(resaving->out, record->bytes);
    memcpy(&attributes, resaving->out->data + start, MIN(known, resaving->out->length - start));
    if (!has_copies(&attributes) || record->bytes.length < sizeof record->header + known)
        return;
    struct recording facts = {.stacks.copy_size = attributes.user_stack_size};
    attributes.fields &= ~(uint64_t)(FIELD_USER_REGISTERS | FIELD_USER_STACK);
    attributes.flags &= ~(uint64_t)FLAG_NO_USER_CHAIN;
    attributes.user_registers = attributes.user_stack_size = 0;
    memcpy(resaving->out->data + start, &attributes, known);
    if (!resaving->has_told_copy_size)
        notes_append_facts(resaving->out, &facts);
    resaving->has_told_copy_size = true;
}

void resaving_add(struct resaving *resaving, const struct perf_record *record,
                  const struct perf_events *events)
{
    uint32_t type = record->header.type;
    if (!resaving->out)
        return;
    if (resaving->ends_round)
        add_header(resaving->out,
                   (struct perf_record_header){RECORD_FINISHED_ROUND, 0, sizeof record->header});
    resaving->ends_round = type == RECORD_FINISHED_ROUND;
    const struct perf_event *event = type == RECORD_SAMPLE ? perf_events_of(events, record) : NULL;
    if (type == RECORD_ATTRIBUTES)
        add_attributes(resaving, record);
    else if (type == RECORD_SAMPLE ? event && !has_copies(&event->attributes)
                                   : !resaving->ends_round)
        buffer_append(resaving->out, record->bytes);
}

static void add_chain(struct buffer *out, struct span chain, const struct stack_maker *maker)
{
    size_t count = MIN(maker->addresses.count, MOST_ADDRESSES);
    enum unwind_end end = count < maker->addresses.count ? UNWIND_OUTGROWN : maker->end;
    struct span kernel = chain_kernel_part(chain);
    add_word(out, word_count(kernel) + 1 + count + (end != UNWIND_WHOLE));
    buffer_append(out, kernel);
    add_word(out, CONTEXT_USER);
    buffer_append(out, (struct span){(const char *)maker->addresses.items, count * WORD});
    if (end != UNWIND_WHOLE)
        add_word(out, end == UNWIND_LOST ? MARK_LOST : MARK_OUTGROWN);
}

void resaving_add_unwound(struct resaving *resaving, const struct perf_record *record,
                          const struct stack_source *source, const struct stack_maker *maker)
{
    const struct perf_sample *sample = source->sample;
    struct buffer *out = resaving->out;
    if (!out || !has_copies(source->attributes))
        return;
    size_t start = out->length;
    size_t state_at = (size_t)(sample->user_state.data - record->bytes.data);
    struct span before = span_head(record->bytes, state_at);
    struct perf_record_header header = record->header;
    if (maker->addresses.count && source->attributes->fields & FIELD_CALLCHAIN) {
        size_t chain_at = (size_t)(sample->chain.data - record->bytes.data);
        buffer_append(out, span_head(before, chain_at - WORD));
        add_chain(out, sample->chain, maker);
        before = span_from(before, chain_at + sample->chain.length);
        header.misc = (uint16_t)((header.misc & ~(unsigned)MISC_PYTHON_CHAIN) | MISC_OWN_CHAIN);
    }
    buffer_append(out, before);
    buffer_append(out, span_from(record->bytes, state_at + sample->user_state.length));
    header.size = (uint16_t)(out->length - start);
    memcpy(out->data + start, &header, sizeof header);
}
