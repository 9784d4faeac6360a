/*
 * The part of Python's marshal format that pstats writes. The caller says which type comes next,
 * so nothing recurses, and values nest only as deep as it asks for.
 */
#ifndef NCFLAME_FORMATS_CPROFILE_MARSHAL_H
#define NCFLAME_FORMATS_CPROFILE_MARSHAL_H

#include "base/memory.h"
#include "base/wire.h"

/* All zeros at the start. */
struct marshal {
    ARRAY(size_t) marked; /* the offsets of the values that later ones may refer to */
};

/* Each of these takes one value off `wire`, and fails it if that has another type. */
struct span marshal_text(struct marshal *marshal, struct wire *wire);
double marshal_number(struct marshal *marshal, struct wire *wire);

/* Returns where the items are to be read: `wire` itself or, after a reference, `spare`. */
struct wire *marshal_tuple(struct marshal *marshal, struct wire *wire, struct wire *spare,
                           uint32_t count);

/* Keys and values follow in turn, for as long as marshal_has_item(). */
void marshal_dict(struct marshal *marshal, struct wire *wire);
bool marshal_has_item(struct wire *wire);

#endif
