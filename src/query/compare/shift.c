#include "query/compare/shift.h"

#include <math.h>

/* Functions whose log ratios are this close, beyond counting noise, agree. */
#define AGREEMENT 0.05

/* If this much of the samples is in functions that stayed, the others did not just drift. */
#define STEADY_SHARE 0.15

enum {
    SOLID_COUNT = 20 /* samples on each side that make a function a reference */
};

/* The samples of functions. Those before are scaled so that equal amounts have equal counts. */
struct reference {
    double before;
    double after;
    double variance; /* of the log ratio, from counting */
};

struct references {
    struct reference *items;
    size_t count;
    size_t capacity;
};

static double log_ratio(const struct reference *reference)
{
    return log(reference->after / reference->before);
}

static int compare_ratios(const void *left, const void *right)
{
    return COMPARE(log_ratio(left), log_ratio(right));
}

static bool agrees(const struct reference *reference, double log_factor)
{
    return fabs(log_ratio(reference) - log_factor) <= AGREEMENT + 2 * sqrt(reference->variance);
}

static struct references find_references(const struct functions *functions, double count_ratio)
{
    struct references references = {0};
    for (size_t i = 0; i < functions->list.count; i++) {
        struct costs self = costs_without_interrupts(functions->list.items[i].self);
        double before = (double)self.side[SIDE_BASE].samples;
        double after = (double)self.side[SIDE_MAIN].samples;
        if (fmin(before, after) >= SOLID_COUNT)
            ARRAY_PUSH(references,
                       (struct reference){before * count_ratio, after, 1 / before + 1 / after});
    }
    ARRAY_SORT(references, compare_ratios);
    return references;
}

/* The median log ratio, made precise by pooling the functions that agree with it. */
static double common_log_ratio(const struct references *references)
{
    /* Between two middle ones, the point nearest to no change. */
    double median = CLAMP(0.0, log_ratio(&references->items[(references->count - 1) / 2]),
                          log_ratio(&references->items[references->count / 2]));
    struct reference sum = {0};
    double precision = 0;
    for (size_t i = 0; i < references->count; i++) {
        const struct reference *reference = &references->items[i];
        if (!agrees(reference, median))
            continue;
        sum.before += reference->before;
        sum.after += reference->after;
        precision += 1 / reference->variance;
    }
    /* A few small functions that moved by chance must not excuse a large one. */
    return precision > 0 && fabs(log_ratio(&sum)) * sqrt(precision) >= 2 ? log_ratio(&sum) : 0;
}

static double share_that_stayed(const struct references *references, double log_factor)
{
    double all = 0;
    double stayed = 0;
    for (size_t i = 0; i < references->count; i++) {
        const struct reference *reference = &references->items[i];
        all += reference->before;
        stayed += agrees(reference, 0) && !agrees(reference, log_factor) ? reference->before : 0;
    }
    return stayed / all;
}

double shift_find(const struct functions *functions, double count_ratio)
{
    struct references references = find_references(functions, count_ratio);
    /* One function alone cannot show that a change is shared. */
    double log_factor = references.count > 1 ? common_log_ratio(&references) : 0;
    if (log_factor != 0 && share_that_stayed(&references, log_factor) >= STEADY_SHARE)
        log_factor = 0;
    ARRAY_FREE(references);
    return exp(log_factor);
}
