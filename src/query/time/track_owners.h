/* Which threads share a track: a profile has a thread for each name that one had. */
#ifndef NCFLAME_QUERY_TIME_TRACK_OWNERS_H
#define NCFLAME_QUERY_TIME_TRACK_OWNERS_H

#include "query/time/timing.h"

/*
 * For each thread, and last for none, the thread whose track takes its samples. A name that a
 * thread had only in passing, as before it named itself, gets no track. The caller frees it.
 */
uint32_t *track_owners_find(const struct analysis *analysis);

#endif
