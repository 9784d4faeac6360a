#include "base/wire.h"

#include <inttypes.h>

void wire_locate_error(const struct wire *wire)
{
    struct wire_file *file = wire->file;
    if (!file->failed)
        error_locate(file->error, "%s data, byte %" PRIu64, file->format, file->offset + wire->at);
    file->failed = true;
}

void wire_fail(const struct wire *wire, const char *format, ...)
{
    if (!wire_ok(wire))
        return;
    struct buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    error_set(wire->file->error, "%s", buffer_string(&cause));
    buffer_free(&cause);
    wire_locate_error(wire);
}

struct wire wire_take(struct wire *wire, uint64_t length)
{
    if (length > wire_left(wire)) {
        wire_fail(wire, "a length of %" PRIu64 " runs past the end of its record", length);
        length = 0;
    }
    struct wire part = {wire->file, wire->at, wire->at + (size_t)length};
    wire->at = part.end;
    return part;
}

struct span wire_text(struct wire *wire, uint64_t length)
{
    struct wire part = wire_take(wire, length);
    return (struct span){wire->file->bytes.data + part.at, part.end - part.at};
}

uint64_t wire_big_endian(struct wire *wire, unsigned bytes)
{
    uint64_t value = 0;
    while (bytes-- > 0)
        value = value << 8 | wire_byte(wire);
    return value;
}

uint64_t wire_varint(struct wire *wire)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < LONGEST_VARINT; i++) {
        uint8_t byte = wire_byte(wire);
        value |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80)
            return value;
    }
    wire_fail(wire, "a number is longer than ten bytes");
    return 0;
}

int64_t wire_signed_varint(struct wire *wire)
{
    size_t start = wire->at;
    uint64_t value = wire_varint(wire);
    size_t bits = 7 * (wire->at - start);
    bool negative = bits > 0 && bits < 64 && value >> (bits - 1);
    return (int64_t)(negative ? value | UINT64_MAX << bits : value);
}
