/*
 * Checked reading of binary input. The first fault is recorded, and from then on every read
 * yields zero and every run looks empty, so that a parser need only check once, at its end.
 */
#ifndef NCFLAME_BASE_WIRE_H
#define NCFLAME_BASE_WIRE_H

#include "base/error.h"

#define LONGEST_VARINT 10U

struct wire_file {
    struct span bytes;
    const char *format;
    struct error *error;
    bool failed;
    uint64_t offset; /* of `bytes` in the input */
};

/* What is left to read of one run of bytes. Offsets are within the `bytes` of its file. */
struct wire {
    struct wire_file *file;
    size_t at;
    size_t end;
};

static inline struct wire wire_whole(struct wire_file *file)
{
    return (struct wire){file, 0, file->bytes.length};
}

static inline bool wire_ok(const struct wire *wire)
{
    return !wire->file->failed;
}

static inline size_t wire_left(const struct wire *wire)
{
    return wire_ok(wire) ? wire->end - wire->at : 0;
}

/* Records a fault at the current offset, unless there is an earlier one. */
void wire_fail(const struct wire *wire, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same for a cause that the file's error holds already. */
void wire_locate_error(const struct wire *wire);

/* Takes the next `length` bytes, as a run of their own or as text. */
struct wire wire_take(struct wire *wire, uint64_t length);
struct span wire_text(struct wire *wire, uint64_t length);

static inline uint8_t wire_byte(struct wire *wire)
{
    if (wire_left(wire))
        return (uint8_t)wire->file->bytes.data[wire->at++];
    wire_fail(wire, "a value runs past the end of its record");
    return 0;
}

uint64_t wire_big_endian(struct wire *wire, unsigned bytes);

/* Seven bits to a byte, the lowest first: protobuf's varint and DWARF's LEB128. */
uint64_t wire_varint(struct wire *wire);
int64_t wire_signed_varint(struct wire *wire);

/* Integers in this machine's byte order. */
static inline void wire_copy(struct wire *wire, void *value, size_t size)
{
    if (wire_left(wire) < size) {
        wire_fail(wire, "a value runs past the end of its record");
        return;
    }
    memcpy(value, wire->file->bytes.data + wire->at, size);
    wire->at += size;
}

static inline uint64_t wire_u64(struct wire *wire)
{
    uint64_t value = 0;
    wire_copy(wire, &value, sizeof value);
    return value;
}

static inline uint32_t wire_u32(struct wire *wire)
{
    uint32_t value = 0;
    wire_copy(wire, &value, sizeof value);
    return value;
}

/* Takes `count` items of `size` bytes. */
static inline struct span wire_array(struct wire *wire, uint64_t count, size_t size)
{
    uint64_t length = 0;
    return wire_text(wire, __builtin_mul_overflow(count, size, &length) ? UINT64_MAX : length);
}

/* Takes a field of `length` bytes, and returns what precedes its first NUL. */
static inline struct span wire_string(struct wire *wire, uint64_t length)
{
    struct span field = wire_text(wire, length);
    return span_head(field, span_find_byte(field, '\0'));
}

#endif
