/* Sets the samples of a clock against the CPU time that the kernel counted, and adds the rest. */
#ifndef NCFLAME_RECORD_SAMPLERS_UNSAMPLED_H
#define NCFLAME_RECORD_SAMPLERS_UNSAMPLED_H

#include "record/samplers/pid_table.h"
#include "record/samplers/sample_stream.h"

/* All are in nanoseconds. */
struct cpu_account {
    struct pid_table processes;
    uint64_t period; /* of the stream's first event; 0 if that is no clock, and nothing is added */
    pid_t first;     /* takes the time of the processes that have ended */
    int64_t counted; /* by the kernel, when it was last asked */
    int64_t shown;   /* in samples */
};

void cpu_account_init(struct cpu_account *account);

/* A process counts from now on or, if it `is_new`, from its start. */
void cpu_account_open(struct cpu_account *account, pid_t pid, bool is_new);

void cpu_account_charge(struct cpu_account *account, pid_t pid, uint64_t sampled);

/* Asks the kernel. Charge all samples until now, and then settle. */
void cpu_account_read(struct cpu_account *account);

/*
 * Adds a sample for each period that is missing, so that their counts mean what those of real ones
 * do. `counted` is the time of all processes, with those that have ended.
 */
void cpu_account_settle(struct cpu_account *account, struct sample_stream *stream, int64_t counted);

/* If there has been no sample, adds one with all that was counted. */
void cpu_account_leave_a_sample(const struct cpu_account *account, struct sample_stream *stream);

#endif
