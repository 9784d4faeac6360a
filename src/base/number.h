/* Numbers as people read them. Results are returned by value: `format_count(n).text`. */
#ifndef NCFLAME_BASE_NUMBER_H
#define NCFLAME_BASE_NUMBER_H

#include "base/span.h"

/* The units that are formatted specially. Any other is a plain word, such as "cycles". */
#define UNIT_UNSTATED ""
#define UNIT_SAMPLES "samples"
#define UNIT_NANOSECONDS "nanoseconds"
#define UNIT_MICROSECONDS "microseconds"
#define UNIT_BYTES "bytes"

struct number {
    char text[64];
};

/* 1,521 */
struct number format_count(uint64_t count);

/* "1 sample", "1,521 samples": the count and a noun that takes a plain s. */
struct number format_counted(uint64_t count, const char *noun);

/* value / 10^decimals exactly, without trailing zeros or separators: 3.125 */
struct number format_decimal(uint64_t value, unsigned decimals);

/* Like "%.*f" and "%.15g", but several times as fast. */
struct number format_fixed(double value, unsigned decimals);
struct number format_real(double value);

/* A share from 0 to 1 as 23.7%, or briefly as 24%. Nothing is rounded to 0% or 100%. */
struct number format_share(double share);
struct number format_brief_share(double share);

/* An upper bound, and so rounded up: "1.2%", "9%". */
struct number format_bound(double share);

/* A change as a share, with its sign: +23.7%, or briefly +24%. */
struct number format_change(double share, bool brief);

/* A difference of amounts, with its sign: +361 ms */
struct number format_difference(double amount, const char *unit);

/* 361 ms, 1.50 MiB, 12.4M cycles, 1,521 samples */
struct number format_amount(double amount, const char *unit);

/* Leaves out a unit that is a plain word, for columns whose heading gives it: 361 ms, 12.4M */
struct number format_bare_amount(double amount, const char *unit);

/* The nanoseconds in a unit such as "milliseconds" or "ms"; 0 if it is no unit of time. */
uint64_t unit_nanoseconds(const char *unit);

/* part / whole, or 0 when the whole is empty. */
static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

uint64_t power_of_ten(unsigned exponent);

/* Parses a number that is finite and not negative, such as 12, 0.5 or 1e6. */
bool parse_real(struct span text, double *value);

#endif
