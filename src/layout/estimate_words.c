#include "layout/estimate_words.h"

#include <math.h>
#include <stdio.h>

/* From these ratios on, a change is given as a factor: in a table, and in a sentence. */
#define FACTOR_IN_TABLE 10
#define FACTOR_IN_SENTENCE 2

/* Figures from this size on have no decimal. */
#define WHOLE_FIGURE 10

struct number estimate_change(struct estimate estimate, bool brief)
{
    struct number number = {""};
    double ratio = share_of(estimate.after, estimate.before);
    if (estimate.before == 0 || estimate.after == 0)
        snprintf(number.text, sizeof number.text, "%s",
                 estimate.after > 0    ? "new"
                 : estimate.before > 0 ? "gone"
                                       : "");
    else if (ratio >= FACTOR_IN_TABLE)
        snprintf(number.text, sizeof number.text, "%.0f×", ratio);
    else
        number = format_change(ratio - 1, brief);
    return number;
}

static struct number range_of(double low, double high, int decimals, bool has_signs,
                              const char *unit)
{
    struct number number;
    double step = decimals ? 0.1 : 1;
    low = floor(low / step) * step + 0.0; /* which has no negative zero */
    high = ceil(high / step) * step + 0.0;
    if (isinf(high))
        snprintf(number.text, sizeof number.text, has_signs ? "%+.*f%s or more" : "%.*f%s or more",
                 decimals, low, unit);
    else
        snprintf(number.text, sizeof number.text, has_signs ? "%+.*f to %+.*f%s" : "%.*f to %.*f%s",
                 decimals, low, decimals, high, unit);
    return number;
}

struct number estimate_interval(struct estimate estimate)
{
    if (isnan(estimate.low) || estimate.before == 0 || estimate.after == 0)
        return (struct number){""};
    if (estimate.low == 0 && isinf(estimate.high))
        return (struct number){"unbounded"};
    if (estimate.after >= estimate.before * FACTOR_IN_TABLE)
        return range_of(estimate.low, estimate.high, 0, false, "×");
    return range_of((estimate.low - 1) * 100, (estimate.high - 1) * 100,
                    estimate_bound(estimate) * 100 < WHOLE_FIGURE * WHOLE_FIGURE, true, "%");
}

void estimate_append_claim(struct buffer *out, struct estimate estimate, const char *noun)
{
    double ratio = estimate.after / estimate.before;
    bool grew = ratio > 1;
    bool is_factor = fmax(ratio, 1 / ratio) >= FACTOR_IN_SENTENCE;
    double figures[] = {ratio, grew ? estimate.low : estimate.high,
                        grew ? estimate.high : estimate.low};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (is_factor)
            figures[i] = grew ? figures[i] : 1 / figures[i];
        else
            figures[i] = (figures[i] - 1) * (grew ? 100 : -100);
    }
    int decimals = figures[0] < WHOLE_FIGURE;
    buffer_printf(out, "%.*f%s %s %s (%s)", decimals, figures[0], is_factor ? "×" : "%",
                  grew ? "more" : "less", noun,
                  range_of(figures[1], figures[2], decimals, false, "").text);
}
