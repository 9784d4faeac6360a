#include "formats/callgrind/units.h"

#include "base/memory.h"
#include "base/number.h"

static const struct {
    const char *events;
    const char *unit;
} known[] = {
    {"Ir Instructions", "instructions"},
    {"Dr", "reads"},
    {"Dw", "writes"},
    {"I1mr D1mr D1mw ILmr DLmr DLmw I2mr D2mr D2mw ILdmr DLdmr DLdmw", "misses"},
    {"Bc Bi", "branches"},
    {"Bcm Bim", "mispredictions"},
    {"sysCount", "calls"},
    {"Cycles", "cycles"},
    {"SpLoss1 SpLoss2 Memory Memory_(bytes)", UNIT_BYTES},
    {"ns Nanoseconds", UNIT_NANOSECONDS},
    {"us Microseconds Time_(µs)", UNIT_MICROSECONDS},
    {"ms Milliseconds", "milliseconds"},
    {"Time Time_(10ns) sysTime Ticks", "ticks"},
};

const char *callgrind_unit(struct span event, struct span description)
{
    /* The unit of "sysTime (elapsed us)" depends on an option. */
    if (span_starts(event, "sys") && span_drop_suffix(&description, ")"))
        event = span_take_last_word(&description);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        for (struct span names = span_of(known[i].events); names.length;) {
            if (span_equal(span_take_word(&names), event))
                return known[i].unit;
        }
    }
    return "events";
}
