#include "base/system/wall_clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/memory.h"

static struct tm local_time(int64_t time)
{
    struct tm parts = {0};
    tzset();
    localtime_r(&(time_t){time / SECOND_NS}, &parts);
    return parts;
}

/* Cuts the fraction off, as a log does, and does not round it. */
static struct number join(const char *before, int64_t time, int decimals, const char *after)
{
    struct number text;
    struct number fraction = {""};
    if (decimals > 0) {
        snprintf(fraction.text, sizeof fraction.text, ".%09" PRId64, MAX(time, 0) % SECOND_NS);
        fraction.text[MIN(decimals, 9) + 1] = '\0';
    }
    snprintf(text.text, sizeof text.text, "%.24s%.10s%.16s", before, fraction.text, after);
    return text;
}

struct number wall_clock_time(int64_t time, int decimals)
{
    struct tm parts = local_time(time);
    struct number clock;
    strftime(clock.text, sizeof clock.text, "%T", &parts);
    return join(clock.text, time, decimals, "");
}

struct number wall_clock_iso(int64_t time)
{
    struct tm parts = local_time(time);
    struct number clock;
    struct number zone;
    long minutes = labs(parts.tm_gmtoff) / 60;
    strftime(clock.text, sizeof clock.text, "%FT%T", &parts);
    snprintf(zone.text, sizeof zone.text, "%c%02ld:%02ld", parts.tm_gmtoff < 0 ? '-' : '+',
             minutes / 60, minutes % 60);
    return join(clock.text, time, 6, zone.text);
}

struct number wall_clock_stamp(int64_t time)
{
    struct tm parts = local_time(time);
    struct number stamp;
    strftime(stamp.text, sizeof stamp.text, "%Y%m%dT%H%M%S", &parts);
    return stamp;
}

struct number wall_clock_date(int64_t time)
{
    struct tm parts = local_time(time);
    struct number clock;
    struct number zone = {""};
    strftime(clock.text, sizeof clock.text, "%F %T", &parts);
    if (strftime(zone.text, sizeof zone.text, " %Z", &parts) == 0)
        zone.text[0] = '\0';
    return join(clock.text, time, 3, zone.text);
}

bool time_of_day_parse(struct span text, double *seconds)
{
    uint64_t hour = 0;
    uint64_t minute = 0;
    double second = 0;
    if (span_ends(text, ":") || !span_to_u64(span_take_field(&text, ':'), &hour) ||
        !span_to_u64(span_take_field(&text, ':'), &minute) ||
        (text.length && !parse_real(text, &second)) || hour >= 24 || minute >= 60 || second >= 60)
        return false;
    *seconds = (double)(hour * 3600 + minute * 60) + second;
    return true;
}

void time_of_day_append(struct buffer *out, double seconds)
{
    int64_t time = llround(seconds * 1e9);
    int64_t minutes = time / (60 * SECOND_NS);
    int64_t rest = time % (60 * SECOND_NS);
    buffer_printf(out, "%02" PRId64 ":%02" PRId64 ":%s%s", minutes / 60, minutes % 60,
                  rest < 10 * SECOND_NS ? "0" : "", format_decimal((uint64_t)rest, 9).text);
}

int64_t time_of_day_find(double seconds, int64_t from, int64_t to)
{
    int64_t wanted = llround(seconds * 1e9);
    int64_t best = from;
    int64_t least_distance = INT64_MAX;
    /* If summer time begins or ends meanwhile, each end has an offset of its own. */
    long offsets[] = {local_time(from).tm_gmtoff, local_time(to).tm_gmtoff};
    for (int64_t day = -2; day <= 2; day++) {
        for (size_t i = 0; i < COUNT_OF(offsets); i++) {
            int64_t midnight = (from / SECOND_NS / DAY_SECONDS + day) * DAY_SECONDS - offsets[i];
            int64_t time = midnight * SECOND_NS + wanted;
            int64_t distance = MAX(MAX(from - time, time - to), 0);
            bool is_shown = distance > 0 || local_time(time).tm_gmtoff == offsets[i];
            if (is_shown && distance < least_distance) {
                best = time;
                least_distance = distance;
            }
        }
    }
    return best;
}
