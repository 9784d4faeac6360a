/* The labels of a pprof sample that tell its time, thread, CPU and state. */
#ifndef NCFLAME_FORMATS_PPROF_LABELS_H
#define NCFLAME_FORMATS_PPROF_LABELS_H

#include "formats/context.h"

struct pprof_labels {
    int64_t time; /* or NO_TIME */
    bool has_thread;
    struct span thread;  /* its name; may be empty */
    struct span process; /* the same */
    int64_t pid;         /* or NO_PID */
    int64_t tid;         /* or NO_PID */
    uint16_t cpu;        /* or NO_CPU */
    enum run_state state;
    int64_t run_queue; /* or NO_TIME */
    bool is_waker;
    struct block block;
    int64_t block_bytes; /* or -1 if it is no block */
};

static inline struct pprof_labels pprof_no_labels(void)
{
    return (struct pprof_labels){.time = NO_TIME,
                                 .pid = NO_PID,
                                 .tid = NO_PID,
                                 .cpu = NO_CPU,
                                 .state = STATE_NONE,
                                 .run_queue = NO_TIME,
                                 .block = {.end = STILL_LIVE},
                                 .block_bytes = -1};
}

/* A label has a number if its `text` is empty. Those that mean nothing here are ignored. */
void pprof_labels_add(struct pprof_labels *labels, struct span key, struct span text,
                      int64_t number);

/* A sample with this time, thread and CPU, and nothing else. */
struct sample pprof_labels_sample(const struct pprof_labels *labels,
                                  struct reader_context *context);

#endif
