/* The quantities of events, for formats that give only a unit, or a unit and a customary name. */
#ifndef NCFLAME_FORMATS_EVENT_TYPES_H
#define NCFLAME_FORMATS_EVENT_TYPES_H

#include "model/quantity.h"

struct event_type event_type_by_unit(struct span name, struct span unit);

/* Knows the names of perf, of pprof and of ncflame's exports. */
struct event_type event_type_by_name(struct span name, struct span unit);

#endif
