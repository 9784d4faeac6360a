#include "formats/jfr/types.h"

#include <inttypes.h>

#include "base/text.h"

/* Primitives */

uint64_t jfr_read_integer(struct wire *wire)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint8_t byte = wire_byte(wire);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return value | (uint64_t)wire_byte(wire) << 56; /* a ninth byte carries eight bits */
}

static void read_utf16(struct wire *wire, uint64_t count, struct buffer *out)
{
    uint32_t high = 0;
    for (; count && wire_ok(wire); count--) {
        uint32_t unit = (uint16_t)jfr_read_integer(wire);
        bool is_high = (unit & 0xfc00) == 0xd800;
        if ((unit & 0xfc00) == 0xdc00)
            unit = high ? 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)) : 0xfffd;
        if (out && !is_high)
            utf8_append(out, unit);
        high = is_high ? unit : 0;
    }
}

bool jfr_read_string(struct wire *wire, struct buffer *out, uint64_t *key)
{
    enum {
        IS_NULL,
        IS_EMPTY,
        IN_POOL,
        IN_UTF8,
        IN_UTF16,
        IN_LATIN1
    };
    uint8_t encoding = wire_byte(wire);
    if (encoding > IN_LATIN1)
        wire_fail(wire, "a string has the unknown encoding %u", encoding);
    if (encoding == IS_NULL || encoding == IS_EMPTY)
        return true;
    uint64_t number = jfr_read_integer(wire);
    if (encoding == IN_POOL) {
        *key = number;
        return false;
    }
    if (encoding == IN_UTF16) {
        read_utf16(wire, number, out);
        return true;
    }
    struct span bytes = wire_text(wire, number);
    if (out && encoding == IN_UTF8)
        buffer_append(out, bytes);
    for (size_t i = 0; out && encoding == IN_LATIN1 && i < bytes.length; i++)
        utf8_append(out, (uint8_t)bytes.data[i]);
    return true;
}

/* Metadata: a table of words, then a tree of elements with attributes, as in XML. */

struct metadata {
    struct jfr_types *types;
    struct wire wire;
    ARRAY(struct span) words;
};

struct element {
    struct span tag;
    struct span name;
    uint64_t id; /* its own, or of a field its type's */
    bool pooled;
    bool array;
    uint64_t children;
};

static void read_words(struct metadata *metadata)
{
    struct strings *words = &metadata->types->words;
    struct buffer text = {0};
    uint64_t key = 0;
    for (uint64_t n = jfr_read_integer(&metadata->wire); n && wire_ok(&metadata->wire); n--) {
        text.length = 0;
        jfr_read_string(&metadata->wire, &text, &key);
        ARRAY_PUSH(metadata->words, strings_text(words, strings_intern(words, buffer_span(&text))));
    }
    buffer_free(&text);
}

static struct span read_word(struct metadata *metadata)
{
    uint64_t index = jfr_read_integer(&metadata->wire);
    if (index < metadata->words.count)
        return metadata->words.items[index];
    wire_fail(&metadata->wire, "the metadata names string %" PRIu64 ", but has only %zu", index,
              metadata->words.count);
    return SPAN("");
}

static struct element read_element(struct metadata *metadata)
{
    enum {
        LONGEST_NUMBER = 20
    };
    struct element element = {.tag = read_word(metadata), .name = SPAN(""), .id = UINT64_MAX};
    for (uint64_t n = jfr_read_integer(&metadata->wire); n && wire_ok(&metadata->wire); n--) {
        struct span key = read_word(metadata);
        struct span value = read_word(metadata);
        if (span_is(key, "name"))
            element.name = value;
        else if (span_is(key, "id") || span_is(key, "class"))
            span_to_u64(span_head(value, LONGEST_NUMBER), &element.id);
        else if (span_is(key, "constantPool"))
            element.pooled = span_is(value, "true");
        else if (span_is(key, "dimension"))
            element.array = !span_is(value, "0");
    }
    element.children = jfr_read_integer(&metadata->wire);
    return element;
}

static enum jfr_encoding encoding_of(struct span type)
{
    static const struct {
        const char *name;
        enum jfr_encoding encoding;
    } primitives[] = {
        {"boolean", JFR_BYTE},  {"byte", JFR_BYTE},     {"char", JFR_INTEGER},
        {"short", JFR_INTEGER}, {"int", JFR_INTEGER},   {"long", JFR_INTEGER},
        {"float", JFR_FLOAT},   {"double", JFR_DOUBLE}, {"java.lang.String", JFR_STRING},
    };
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (span_is(type, primitives[i].name))
            return primitives[i].encoding;
    }
    return JFR_FIELDS;
}

static void add_element(struct jfr_types *types, struct element element)
{
    if (span_is(element.tag, "class")) {
        struct jfr_type type = {element.name, encoding_of(element.name), types->fields.count, 0};
        if (type.encoding == JFR_STRING)
            types->string_type = (uint32_t)types->list.count;
        id_map_set(&types->ids, 0, element.id, (uint32_t)types->list.count);
        ARRAY_PUSH(types->list, type);
    } else if (span_is(element.tag, "field") && types->list.count) {
        ARRAY_LAST(types->list).field_count++;
        ARRAY_PUSH(types->fields, (struct jfr_field){element.name, element.id, NO_ID,
                                                     element.pooled, element.array});
    }
}

void jfr_types_read(struct jfr_types *types, struct wire event)
{
    enum {
        PREAMBLE = 3
    }; /* start, duration and serial number */
    struct metadata metadata = {.types = types, .wire = event};
    types->string_type = NO_ID;
    for (int i = 0; i < PREAMBLE; i++)
        jfr_read_integer(&metadata.wire);
    read_words(&metadata);

    /* Each element precedes its children, so a field belongs to the latest class. */
    for (uint64_t unread = 1; unread && wire_ok(&metadata.wire); unread--) {
        struct element element = read_element(&metadata);
        if (element.children > wire_left(&metadata.wire))
            wire_fail(&metadata.wire, "the metadata has fewer elements than it states");
        unread += element.children;
        add_element(types, element);
    }
    for (size_t i = 0; i < types->fields.count; i++)
        types->fields.items[i].type = jfr_type_with_id(types, types->fields.items[i].type_id);
    ARRAY_FREE(metadata.words);
}

void jfr_types_free(struct jfr_types *types)
{
    ARRAY_FREE(types->list);
    ARRAY_FREE(types->fields);
    id_map_free(&types->ids);
    strings_free(&types->words);
}
