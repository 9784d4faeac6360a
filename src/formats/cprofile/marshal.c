#include "formats/cprofile/marshal.h"

#include <math.h>

#define MARK 0x80U /* in a type: the value may be referred to */

static struct span take(struct wire *wire, uint64_t length)
{
    if (length > wire_left(wire))
        wire_fail(wire, "cut off inside a value; copy the file again");
    return wire_text(wire, length);
}

static uint64_t little_endian(struct wire *wire, size_t size)
{
    struct span bytes = take(wire, size);
    uint64_t value = 0;
    for (size_t i = bytes.length; i-- > 0;)
        value = value << 8 | (uint8_t)bytes.data[i];
    return value;
}

static char take_type(struct marshal *marshal, struct wire *wire)
{
    size_t start = wire->at;
    uint64_t type = little_endian(wire, 1);
    if (type & MARK && (marshal->marked.count == 0 || ARRAY_LAST(marshal->marked) < start))
        ARRAY_PUSH(marshal->marked, start);
    return (char)(type & ~MARK);
}

/* Takes the type of a value. For a reference, `*wire` becomes `spare`, set to what it refers to. */
static char open_value(struct marshal *marshal, struct wire **wire, struct wire *spare)
{
    char type = take_type(marshal, *wire);
    if (type != 'r')
        return type;
    uint64_t index = little_endian(*wire, 4);
    if (index >= marshal->marked.count) {
        wire_fail(*wire, "a reference to a value that has not come yet");
        return '\0';
    }
    *spare = (struct wire){(*wire)->file, marshal->marked.items[index], (*wire)->end};
    *wire = spare;
    return take_type(marshal, spare);
}

/* The type has just been taken. */
static void refuse(struct wire wire, char type, const char *wanted)
{
    wire.at--;
    wire_fail(&wire, "a value of marshal type 0x%02x, where Python 3's cProfile writes %s",
              (unsigned)type, wanted);
}

struct span marshal_text(struct marshal *marshal, struct wire *wire)
{
    struct wire spare;
    char type = open_value(marshal, &wire, &spare);
    if (!is_one_of(type, "zZaAut"))
        refuse(*wire, type, "a string");
    return take(wire, little_endian(wire, is_one_of(type, "zZ") ? 1 : 4));
}

/* A count of digits, whose sign is the number's, and then the digits of 15 bits, lowest first. */
static double take_long(struct wire *wire)
{
    int64_t count = (int32_t)little_endian(wire, 4);
    double value = 0;
    if (count < -5 || count > 5)
        wire_fail(wire, "an integer of more than 75 bits");
    for (int i = 0; i < MAX(count, -count) && wire_ok(wire); i++)
        value += ldexp((double)little_endian(wire, 2), 15 * i);
    return count < 0 ? -value : value;
}

double marshal_number(struct marshal *marshal, struct wire *wire)
{
    struct wire spare;
    char type = open_value(marshal, &wire, &spare);
    if (type == 'i')
        return (int32_t)little_endian(wire, 4);
    if (type == 'l')
        return take_long(wire);
    if (type != 'g')
        refuse(*wire, type, "a number");
    uint64_t bits = little_endian(wire, sizeof bits);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

struct wire *marshal_tuple(struct marshal *marshal, struct wire *wire, struct wire *spare,
                           uint32_t count)
{
    char type = open_value(marshal, &wire, spare);
    if (!is_one_of(type, "()"))
        refuse(*wire, type, "a tuple");
    uint32_t found = (uint32_t)little_endian(wire, type == ')' ? 1 : 4);
    if (found != count)
        wire_fail(wire, "a tuple of length %u, where cProfile writes %u items", found, count);
    return wire;
}

/* pstats shares no dictionary, and references to one would let a small file stand for a vast one.
 */
void marshal_dict(struct marshal *marshal, struct wire *wire)
{
    char type = take_type(marshal, wire);
    if (type != '{')
        refuse(*wire, type, "a dictionary");
}

bool marshal_has_item(struct wire *wire)
{
    struct wire ahead = *wire;
    if (little_endian(&ahead, 1) != '0')
        return wire_ok(wire);
    *wire = ahead;
    return false;
}
