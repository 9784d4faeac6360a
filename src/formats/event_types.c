#include "formats/event_types.h"

#include "model/event_name.h"
#include "model/profile.h"

struct event_type event_type_by_unit(struct span name, struct span unit)
{
    enum quantity quantity = QUANTITY_COUNT;
    if (span_is(unit, UNIT_BYTES))
        quantity = QUANTITY_BYTES;
    else if (span_is(unit, "cycles"))
        quantity = QUANTITY_CYCLES;
    else if (unit.length == 0 || span_is(unit, UNIT_SAMPLES) || span_ends(unit, "seconds") ||
             span_is(unit, "ticks"))
        quantity = QUANTITY_UNKNOWN;
    return (struct event_type){name, unit, quantity};
}

struct event_type event_type_by_name(struct span name, struct span unit)
{
    static const struct {
        const char *name;
        enum quantity quantity;
    } known[] = {
        {"cpu-clock", QUANTITY_CPU_TIME},  {"task-clock", QUANTITY_CPU_TIME},
        {"cpu", QUANTITY_CPU_TIME},        {"cpu-time", QUANTITY_CPU_TIME},
        {"cycles", QUANTITY_CYCLES},       {"cpu-cycles", QUANTITY_CYCLES},
        {"cpu_cycles", QUANTITY_CYCLES},   {"ref-cycles", QUANTITY_CYCLES},
        {EVENT_OFF_CPU, QUANTITY_WAITING}, {"offcpu-time", QUANTITY_WAITING},
        {"lock", QUANTITY_WAITING},        {"native-lock", QUANTITY_WAITING},
        {"park", QUANTITY_WAITING},        {"delay", QUANTITY_WAITING},
        {EVENT_WALL, QUANTITY_WALL},
    };
    struct event_name parsed = event_name_parse(name);
    /* The base of a raw event is its PMU, which may be "cpu". */
    for (size_t i = 0; i < COUNT_OF(known) && parsed.raw.length == 0; i++) {
        if (span_is(parsed.base, known[i].name))
            return (struct event_type){name, unit, known[i].quantity};
    }
    return event_type_by_unit(name, unit);
}
