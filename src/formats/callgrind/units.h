/* Callgrind files name their events but state no units. */
#ifndef NCFLAME_FORMATS_CALLGRIND_UNITS_H
#define NCFLAME_FORMATS_CALLGRIND_UNITS_H

#include "base/span.h"

/* `description` is from the event's "event:" line, or empty. */
const char *callgrind_unit(struct span event, struct span description);

#endif
