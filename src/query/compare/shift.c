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

static bool add_reference(struct references *references, struct costs costs, double count_ratio)
{
    double before = (double)costs.side[SIDE_BASE].samples;
    double after = (double)costs.side[SIDE_MAIN].samples;
    if (fmin(before, after) < SOLID_COUNT)
        return false;
    ARRAY_PUSH(*references,
               (struct reference){before * count_ratio, after, 1 / before + 1 / after});
    return true;
}

/* The functions with few samples on both sides make one reference together. */
static struct references find_references(const struct functions *functions, double count_ratio)
{
    struct references references = {0};
    struct costs small = {0};
    for (size_t i = 0; i < functions->list.count; i++) {
        struct costs self = costs_without_interrupts(functions->list.items[i].self);
        if (!add_reference(&references, self, count_ratio) &&
            MAX(self.side[SIDE_BASE].samples, self.side[SIDE_MAIN].samples) / 2 < SOLID_COUNT)
            costs_add(&small, self);
    }
    add_reference(&references, small, count_ratio);
    ARRAY_SORT(references, compare_ratios);
    return references;
}

/* Samples add to a function's weight only until it is as precise as functions agree. */
static double weight_of(const struct reference *reference)
{
    return 1 / (reference->variance + AGREEMENT * AGREEMENT);
}

static const struct reference *weighted_median(const struct references *references)
{
    double half = 0;
    for (size_t i = 0; i < references->count; i++)
        half += weight_of(&references->items[i]) / 2;
    const struct reference *at = references->items;
    for (; at < &ARRAY_LAST(*references) && half > weight_of(at); at++)
        half -= weight_of(at);
    return at;
}

/* The median log ratio, made precise by pooling the functions that agree with it. */
static double common_log_ratio(const struct references *references)
{
    const struct reference *median = weighted_median(references);
    struct reference others = {0};
    double precision = 0;
    size_t agreeing = 0;
    for (size_t i = 0; i < references->count; i++) {
        const struct reference *reference = &references->items[i];
        if (reference == median || !agrees(reference, log_ratio(median)))
            continue;
        others.before += reference->before;
        others.after += reference->after;
        precision += 1 / reference->variance;
        agreeing++;
    }
    /* One function cannot show that a change is shared. Others must, unless none is against it. */
    if (agreeing == 0 ||
        (agreeing + 1 < references->count && fabs(log_ratio(&others)) * sqrt(precision) < 2))
        return 0;
    return log((others.after + median->after) / (others.before + median->before));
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
    double log_factor = references.count ? common_log_ratio(&references) : 0;
    if (log_factor != 0 && share_that_stayed(&references, log_factor) >= STEADY_SHARE)
        log_factor = 0;
    ARRAY_FREE(references);
    return exp(log_factor);
}
