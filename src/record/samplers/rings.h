/* The buffers that the kernel writes records to, on each CPU. */
#ifndef NCFLAME_RECORD_SAMPLERS_RINGS_H
#define NCFLAME_RECORD_SAMPLERS_RINGS_H

#include "record/samplers/sample_stream.h"

/* Where there is room, each kind has a ring of its own, so that a flood of one loses no other. */
enum ring_kind {
    RING_TASKS, /* mappings, names, forks and switches */
    RING_SAMPLES,
    RING_WAIT_STACKS,
    RING_KINDS,
};

/* What any user may lock for each CPU. */
#define SMALL_RING ((size_t)512 * 1024)

struct ring {
    int fd; /* of an event that only holds it, and so outlasts any recorded thread */
    int cpu;
    enum ring_kind kind;
    struct perf_event_mmap_page *control;
    size_t size;
};

struct rings {
    ARRAY(struct ring) list; /* by CPU, and then by kind */
    size_t kinds;
    size_t sample_room;   /* on each CPU */
    bool has_lost_tasks;  /* or may have, as their ring was full; for the user to clear */
    struct buffer joined; /* a record that lay around the end of its ring */
};

/* The most bytes for each CPU that this user may lock, and that are of use. */
size_t ring_room(void);

/* As large as the kernel allows. On failure errno tells why. */
bool rings_open(struct rings *rings, bool has_switches, bool has_wait_stacks);

static inline size_t rings_cpu_count(const struct rings *rings)
{
    return rings->list.count / rings->kinds;
}

/* Of the CPU at `index` among those that are online. */
static inline const struct ring *rings_at(const struct rings *rings, size_t index,
                                          enum ring_kind kind)
{
    return &rings->list.items[index * rings->kinds + MIN((size_t)kind, rings->kinds - 1)];
}

typedef void record_taker(void *context, const struct perf_record *record, enum ring_kind kind);

/* Empties them all. */
void rings_drain(struct rings *rings, record_taker *take, void *context);

/* The system call. */
int open_perf_event(struct perf_event_attr *attributes, pid_t tid, int cpu);

#endif
