#include "formats/pprof/protobuf.h"

#include <inttypes.h>

bool protobuf_next(struct wire *message, struct protobuf_field *field)
{
    if (!wire_left(message))
        return false;
    struct wire start = *message;
    uint64_t tag = wire_varint(message);
    *field = (struct protobuf_field){tag >> 3, (enum protobuf_type)(tag & 7), *message};
    if (field->number == 0)
        wire_fail(&start, "a field has the number 0");
    switch (field->type) {
    case PROTOBUF_VARINT:
        wire_varint(message);
        break;
    case PROTOBUF_BYTES:
        field->content = wire_take(message, wire_varint(message));
        break;
    case PROTOBUF_FIXED64:
    case PROTOBUF_FIXED32:
        wire_take(message, field->type == PROTOBUF_FIXED64 ? 8 : 4);
        break;
    default:
        wire_fail(&start, "a field has the unknown wire type %d", (int)field->type);
    }
    field->content.end = message->at;
    return wire_ok(message);
}

/* Takes a varint without risking a fault. False if the message ends within it. */
static bool take_whole_varint(struct wire *wire, uint64_t *value)
{
    struct wire ahead = *wire;
    bool ended = false;
    while (!ended && wire_left(&ahead))
        ended = wire_byte(&ahead) < 0x80;
    *value = ended ? wire_varint(wire) : 0;
    return ended;
}

bool protobuf_is_cut(struct wire message)
{
    uint64_t tag = 0;
    uint64_t value = 0;
    if (!wire_left(&message))
        return false;
    if (!take_whole_varint(&message, &tag))
        return true;
    if ((tag & 7) != PROTOBUF_VARINT && (tag & 7) != PROTOBUF_BYTES)
        return false;
    if (!take_whole_varint(&message, &value))
        return true;
    return (tag & 7) == PROTOBUF_BYTES && value > wire_left(&message);
}

static void expect(struct protobuf_field field, enum protobuf_type type)
{
    if (field.type != type)
        wire_fail(&field.content, "field %" PRIu64 " has wire type %d instead of %d", field.number,
                  (int)field.type, (int)type);
}

uint64_t protobuf_integer(struct protobuf_field field)
{
    expect(field, PROTOBUF_VARINT);
    return wire_varint(&field.content);
}

struct wire protobuf_bytes(struct protobuf_field field)
{
    expect(field, PROTOBUF_BYTES);
    return field.content;
}

void protobuf_integers(struct protobuf_field field, integer_list *list)
{
    if (field.type != PROTOBUF_BYTES)
        expect(field, PROTOBUF_VARINT);
    while (wire_left(&field.content))
        ARRAY_PUSH(*list, wire_varint(&field.content));
}

void protobuf_record(struct wire message, unsigned wanted, uint64_t values[8])
{
    memset(values, 0, 8 * sizeof *values);
    for (struct protobuf_field field; protobuf_next(&message, &field);) {
        if (field.number < 8 && (wanted >> field.number & 1))
            values[field.number] = protobuf_integer(field);
    }
}

void protobuf_put_varint(struct buffer *out, uint64_t value)
{
    char *start = buffer_reserve(out, LONGEST_VARINT);
    char *at = start;
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    out->length += (size_t)(at - start);
}

void protobuf_put_integer(struct buffer *out, unsigned number, uint64_t value)
{
    if (value == 0)
        return;
    protobuf_put_varint(out, number << 3 | PROTOBUF_VARINT);
    protobuf_put_varint(out, value);
}

void protobuf_put_bytes(struct buffer *out, unsigned number, struct span bytes)
{
    protobuf_put_varint(out, number << 3 | PROTOBUF_BYTES);
    protobuf_put_varint(out, bytes.length);
    buffer_append(out, bytes);
}
