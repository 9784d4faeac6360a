/* What the weights of an event measure. Its reader says so; the name of an event tells nothing. */
#ifndef NCFLAME_MODEL_QUANTITY_H
#define NCFLAME_MODEL_QUANTITY_H

#include "base/span.h"

enum quantity {
    QUANTITY_UNKNOWN,
    QUANTITY_CPU_TIME,
    QUANTITY_CYCLES,
    QUANTITY_WAITING,
    QUANTITY_WALL, /* running and waiting, added over threads */
    QUANTITY_BYTES,
    QUANTITY_COUNT,
    QUANTITIES,
};

struct event_type {
    struct span name; /* empty if the format names none */
    struct span unit; /* see base/number.h. A time may be measured in samples */
    enum quantity quantity;
};

static inline struct event_type event_type_of(const char *name, const char *unit,
                                              enum quantity quantity)
{
    return (struct event_type){span_of(name), span_of(unit), quantity};
}

/* The words that stand for them in exports. */
const char *quantity_name(enum quantity quantity);
enum quantity quantity_parse(struct span name);

#endif
