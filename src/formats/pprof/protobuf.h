/* The wire format of Protocol Buffers. */
#ifndef NCFLAME_FORMATS_PPROF_PROTOBUF_H
#define NCFLAME_FORMATS_PPROF_PROTOBUF_H

#include "base/memory.h"
#include "base/wire.h"

enum protobuf_type {
    PROTOBUF_VARINT = 0,
    PROTOBUF_FIXED64 = 1,
    PROTOBUF_BYTES = 2,
    PROTOBUF_FIXED32 = 5,
};

struct protobuf_field {
    uint64_t number;
    enum protobuf_type type;
    struct wire content;
};

typedef ARRAY(uint64_t) integer_list;

/* Takes the next field off a message. False at its end, and after a fault. */
bool protobuf_next(struct wire *message, struct protobuf_field *field);

/* Whether the next field starts well but does not end within the message. */
bool protobuf_is_cut(struct wire message);

/* The content of a field. It is a fault if the field is of another type. */
uint64_t protobuf_integer(struct protobuf_field field);
struct wire protobuf_bytes(struct protobuf_field field);

/* Appends the values of one occurrence of a repeated integer, packed or not. */
void protobuf_integers(struct protobuf_field field, integer_list *list);

/* Sets values[n] to the integer in field n, for each n whose bit is in `wanted`; absent is 0. */
void protobuf_record(struct wire message, unsigned wanted, uint64_t values[8]);

/* Writing. An integer of 0 is left out, as that is what an absent one reads as. */
void protobuf_put_varint(struct buffer *out, uint64_t value);
void protobuf_put_integer(struct buffer *out, unsigned number, uint64_t value);
void protobuf_put_bytes(struct buffer *out, unsigned number, struct span bytes);

#endif
