/* The threads and address spaces of a recording, as they are at the time of the record in hand. */
#ifndef NCFLAME_FORMATS_PERF_DATA_TASKS_H
#define NCFLAME_FORMATS_PERF_DATA_TASKS_H

#include "base/strings.h"
#include "formats/perf_data/records.h"
#include "symbols/maps.h"

struct process {
    struct maps maps;
    uint32_t threads; /* that have not ended */
    bool titled;      /* its command line has been sought since it was last renamed */
    bool is_starting; /* it has mapped no code since it was last renamed, as by an exec */
};

struct task {
    int32_t pid;
    int32_t tid;
    uint32_t process;
    uint32_t comm; /* or NO_ID */
    bool ended;
    bool is_stale; /* it had ended by the last sweep */
    /* What it is in the profile; the root is NO_ID until these are needed. */
    uint32_t thread;
    uint32_t root;
    bool java;
};

/* All zeros at first. */
struct tasks {
    ARRAY(struct task) list;
    ARRAY(struct process) processes;
    struct id_map index; /* of both, by tid and by pid */
    struct strings comms;
    struct maps kernel;
    size_t ended; /* since the last sweep */
};

/* Adds it if it is new. Pointers last until then, or until an exit. */
struct task *tasks_find(struct tasks *tasks, int32_t pid, int32_t tid);

static inline struct maps *tasks_maps(const struct tasks *tasks, const struct task *task)
{
    return &tasks->processes.items[task->process].maps;
}

/* These take the body of a record. */
void tasks_rename(struct tasks *tasks, struct wire body);
void tasks_fork(struct tasks *tasks, struct perf_record_header header, struct wire body);
void tasks_exit(struct tasks *tasks, struct wire body);

/* `dso` is NULL for one that holds no code. */
void tasks_map(struct tasks *tasks, const struct perf_mapping *mapping, struct dso *dso);

void tasks_free(struct tasks *tasks);

#endif
