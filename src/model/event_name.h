/* The parts of an event's name as perf spells it: "cycles:ppp", "cpu_core/cycles,period=9/u". */
#ifndef NCFLAME_MODEL_EVENT_NAME_H
#define NCFLAME_MODEL_EVENT_NAME_H

#include "base/span.h"

struct event_name {
    struct span base; /* "cycles", "sched:sched_switch"; for a raw event, its PMU */
    struct span core; /* the PMU, if that is a kind of core: "cpu_atom", "armv8_cortex_a53" */
    struct span raw;  /* what else tells it apart: another PMU, or the terms of a raw event */
    unsigned scope;   /* bits for the modifiers that limit what is counted, such as 'u' */
};

struct event_name event_name_parse(struct span text);

/* Whether two events count the same thing, though perhaps on different kinds of core. */
bool event_names_agree(const struct event_name *a, const struct event_name *b);

/* Takes an event off a list. Commas also stand within a group's braces and between slashes. */
struct span event_name_take(struct span *list);

#endif
