#include "model/time_units.h"

#include "base/number.h"

/* The series of one input. */
struct range {
    const struct series *from;
    const struct series *to;
};

static struct range input_ending_at(const struct profile *profile, const struct series *end)
{
    struct range range = {end, end};
    while (range.from > profile->series.items && range.from[-1].input == end[-1].input)
        range.from--;
    return range;
}

static bool has_times(struct range range)
{
    while (range.from < range.to && !unit_nanoseconds(range.from->unit))
        range.from++;
    return range.from < range.to;
}

/* An event meets the one of its name. If there is none, it may meet any. */
static bool meets_other_unit(const struct series *series, struct range others)
{
    bool any = false;
    for (const struct series *other = others.from; other < others.to; other++) {
        bool differs = unit_nanoseconds(other->unit) && strcmp(other->unit, series->unit) != 0;
        if (strcmp(other->event, series->event) == 0)
            return differs;
        any = any || differs;
    }
    return any;
}

static bool newest_input_disagrees(const struct profile *profile)
{
    struct range newest = input_ending_at(profile, profile->series.items + profile->series.count);
    if (!has_times(newest))
        return false;
    struct range earlier = input_ending_at(profile, newest.from);
    while (earlier.from > profile->series.items && !has_times(earlier))
        earlier = input_ending_at(profile, earlier.from);
    for (const struct series *series = newest.from; series < newest.to; series++) {
        if (unit_nanoseconds(series->unit) && meets_other_unit(series, earlier))
            return true;
    }
    return false;
}

static const char *finest_unit(const struct profile *profile)
{
    const char *finest = "";
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < profile->series.count; i++) {
        uint64_t size = unit_nanoseconds(profile->series.items[i].unit);
        if (size && size < least) {
            least = size;
            finest = profile->series.items[i].unit;
        }
    }
    return finest;
}

/* Sets the factor of each series and the totals that follow. False if those are too large. */
static bool plan(const struct profile *profile, const char *unit, uint64_t *factors,
                 uint64_t *totals)
{
    uint64_t size = unit_nanoseconds(unit);
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        uint64_t own = unit_nanoseconds(series->unit);
        factors[i] = own > size ? own / size : 1;
        if (series->weight > (MAX_WEIGHT - totals[series->side]) / factors[i])
            return false;
        totals[series->side] += series->weight * factors[i];
    }
    return true;
}

static void convert(struct builder *builder, const char *unit, const uint64_t *factors)
{
    struct profile *profile = &builder->profile;
    for (size_t i = 0; i < profile->series.count; i++) {
        struct series *series = &profile->series.items[i];
        series->weight *= factors[i];
        if (unit_nanoseconds(series->unit))
            series->unit = unit;
    }
    for (size_t i = 0; i < profile->samples.count; i++)
        profile->samples.items[i].weight *= factors[profile->samples.items[i].series];
    /* A held sample that is too heavy is refused when it is added. */
    for (size_t i = 0; i < builder->held.count; i++) {
        struct sample *sample = &builder->held.items[i].sample;
        if (__builtin_mul_overflow(sample->weight, factors[sample->series], &sample->weight))
            sample->weight = UINT64_MAX;
    }
    profile->revision++;
    profile->rewrites++;
}

bool time_units_reconcile(struct builder *builder, struct error *error)
{
    struct profile *profile = &builder->profile;
    if (profile->series.count == 0 || !newest_input_disagrees(profile))
        return true;
    const char *unit = finest_unit(profile);
    uint64_t *factors = allocate(profile->series.count, sizeof *factors);
    uint64_t totals[SIDES] = {0};
    bool fits = plan(profile, unit, factors, totals);
    if (fits) {
        convert(builder, unit, factors);
        memcpy(profile->total, totals, sizeof totals);
    }
    free(factors);
    return fits || FAIL(error, "%s: in %s, the total weight passes the limit of 2^63",
                        ARRAY_LAST(profile->inputs).name, unit);
}
