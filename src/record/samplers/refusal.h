/* Why the kernel will not let ncflame sample, and the least that would change that. */
#ifndef NCFLAME_RECORD_SAMPLERS_REFUSAL_H
#define NCFLAME_RECORD_SAMPLERS_REFUSAL_H

#include <sys/types.h>

#include "base/error.h"

/* Each takes errno, and the process in question or 0. */

/* For an event that counts only user code, of a process or of the whole system. */
void refusal_of_events(struct error *error, int reason, pid_t pid);

void refusal_of_ptrace(struct error *error, int reason, pid_t pid);

/* For an event that needs more than that. */
void refusal_of_kernel_event(struct error *error, const char *name, bool is_tracepoint);

#endif
