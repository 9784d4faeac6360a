/* The kernel's tracepoints, as tracefs describes them. */
#ifndef NCFLAME_RECORD_SAMPLERS_TRACEPOINTS_H
#define NCFLAME_RECORD_SAMPLERS_TRACEPOINTS_H

#include "record/samplers/sample_stream.h"

#define WAKING_EVENT "sched:sched_waking"
#define NO_WAKERS_NOTICE "could not record " WAKING_EVENT ", so waits do not name who ended them"

/* The number of one that is named "SYSTEM:NAME". On failure errno is EACCES or ENOENT. */
bool tracepoint_find(struct span name, uint64_t *id);

/* Where tracefs is not mounted, root mounts it for this process alone. */
void tracepoints_mount(void);

/* Adds the formats of those among the stream's events, without which perf reads none of it. */
void tracepoints_describe(struct sample_stream *stream);

#endif
