/* Nanoseconds since 1970 as the local clock shows them, which $TZ chooses. */
#ifndef NCFLAME_BASE_SYSTEM_WALL_CLOCK_H
#define NCFLAME_BASE_SYSTEM_WALL_CLOCK_H

#include "base/buffer.h"
#include "base/number.h"

#define SECOND_NS INT64_C(1000000000)
#define DAY_SECONDS 86400

/* "20:12:33.250", with up to nine decimals. */
struct number wall_clock_time(int64_t time, int decimals);

/* "2026-03-14T20:12:33.250000+01:00" */
struct number wall_clock_iso(int64_t time);

/* "20260314T201233", for the name of a file. */
struct number wall_clock_stamp(int64_t time);

/* "2026-03-14 20:12:33.250 CET" */
struct number wall_clock_date(int64_t time);

/* "20:12", "20:12:33" or "20:12:33.25" into seconds since midnight, and back. */
bool time_of_day_parse(struct span text, double *seconds);
void time_of_day_append(struct buffer *out, double seconds);

/* The first moment from `from` to `to` at which the clock shows a time of day, or the nearest. */
int64_t time_of_day_find(double seconds, int64_t from, int64_t to);

#endif
