#include "model/quantity.h"

static const char *const names[QUANTITIES] = {
    [QUANTITY_UNKNOWN] = "unknown", [QUANTITY_CPU_TIME] = "cpu-time", [QUANTITY_CYCLES] = "cycles",
    [QUANTITY_WAITING] = "waiting", [QUANTITY_WALL] = "wall-time",    [QUANTITY_BYTES] = "bytes",
    [QUANTITY_COUNT] = "count",
};

const char *quantity_name(enum quantity quantity)
{
    return names[quantity];
}

enum quantity quantity_parse(struct span name)
{
    enum quantity quantity = QUANTITIES - 1;
    while (quantity != QUANTITY_UNKNOWN && !span_is(name, names[quantity]))
        quantity--;
    return quantity;
}
