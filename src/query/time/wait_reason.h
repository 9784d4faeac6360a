/* What a thread waited for, as far as its stack tells. */
#ifndef NCFLAME_QUERY_TIME_WAIT_REASON_H
#define NCFLAME_QUERY_TIME_WAIT_REASON_H

#include "model/profile.h"

/*
 * The flags of the frame that tells: a kind of wait, and perhaps FRAME_AWAITS_WORK. 0 if none
 * does, and for a preemption, wherever it began.
 */
unsigned wait_kind(const struct profile *profile, const struct sample *wait);

/* The same for a thread that is blocked with this stack. */
unsigned wait_kind_of_stack(const struct profile *profile, uint32_t stack);

/* "lock", "disk" and so on; NULL for 0. */
const char *wait_reason(unsigned kind);

#endif
