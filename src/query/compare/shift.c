#include "query/compare/shift.h"

#include <math.h>

/* Functions whose log ratios are this close, beyond counting noise, agree on the shift. */
#define AGREEMENT 0.07

/* However many samples a function has, it tells the scatter no better than to this deviation. */
#define BEST_PRECISION 0.05

/* Functions that scatter by more than this have mostly changed, and must not hide each other. */
#define MOST_SCATTER 0.15

enum {
    SOLID_COUNT = 20, /* samples on each side that make a function a witness */
    LEAST_FOR_SCATTER = 5,
};

/* A function that has enough samples to show how much all changed. */
struct witness {
    double before;
    double after;
    double value; /* what a median is taken of */
};

struct witnesses {
    struct witness *items;
    size_t count;
    size_t capacity;
};

static double log_ratio(const struct witness *witness)
{
    return log(witness->after / witness->before);
}

static double counting_variance(const struct witness *witness)
{
    return 1 / witness->before + 1 / witness->after;
}

static int compare_witnesses(const void *left, const void *right)
{
    return COMPARE(((const struct witness *)left)->value, ((const struct witness *)right)->value);
}

/* The median value. Between the two middle ones, the point nearest to `preferred`. */
static double median(struct witnesses *witnesses, double preferred)
{
    ARRAY_SORT(*witnesses, compare_witnesses);
    return CLAMP(preferred, witnesses->items[(witnesses->count - 1) / 2].value,
                 witnesses->items[witnesses->count / 2].value);
}

static double say_of(const struct witness *witness)
{
    return 1 / (counting_variance(witness) + BEST_PRECISION * BEST_PRECISION);
}

/* The median of sorted witnesses, where those with more samples have more say. */
static double weighted_median(const struct witnesses *witnesses)
{
    double half = 0;
    for (size_t i = 0; i < witnesses->count; i++)
        half += say_of(&witnesses->items[i]) / 2;
    size_t at = 0;
    for (; at + 1 < witnesses->count && half > say_of(&witnesses->items[at]); at++)
        half -= say_of(&witnesses->items[at]);
    return witnesses->items[at].value;
}

/* The sum of the functions that agree with the median ratio, which makes that precise. */
static struct witness pool(struct witnesses *witnesses, double even)
{
    for (size_t i = 0; i < witnesses->count; i++)
        witnesses->items[i].value = log_ratio(&witnesses->items[i]);
    double middle = median(witnesses, log(even));
    struct witness sum = {0};
    for (size_t i = 0; i < witnesses->count; i++) {
        const struct witness *witness = &witnesses->items[i];
        if (fabs(witness->value - middle) <= AGREEMENT + 2 * sqrt(counting_variance(witness))) {
            sum.before += witness->before;
            sum.after += witness->after;
        }
    }
    return sum;
}

/* The variance of the functions around `ratio`, beyond what counting can explain. */
static double excess_variance(struct witnesses *witnesses, double ratio)
{
    /* Half of a normal variable's squares lie below this many variances. */
    const double median_square = 0.455;
    /* The standard error of such a median, in variances, times the root of their number. */
    const double median_error = 2.33;
    double precision = 0;
    for (size_t i = 0; i < witnesses->count; i++) {
        struct witness *witness = &witnesses->items[i];
        witness->value =
            pow(log_ratio(witness) - log(ratio), 2) / median_square - counting_variance(witness);
        precision += pow(counting_variance(witness), -2);
    }
    /* Small functions can sway the plain median by chance, and a few changed ones the other. */
    double plain = median(witnesses, 0);
    double evident = fmin(plain, weighted_median(witnesses)) - median_error / sqrt(precision);
    return CLAMP(evident, 0, MOST_SCATTER * MOST_SCATTER);
}

static struct witnesses find_witnesses(const struct functions *functions)
{
    struct witnesses witnesses = {0};
    for (size_t i = 0; i < functions->list.count; i++) {
        struct costs self = costs_without_interrupts(functions->list.items[i].self);
        uint64_t before = self.side[SIDE_BASE].samples;
        uint64_t after = self.side[SIDE_MAIN].samples;
        if (MIN(before, after) >= SOLID_COUNT)
            ARRAY_PUSH(witnesses, (struct witness){(double)before, (double)after, 0});
    }
    return witnesses;
}

struct shift shift_find(const struct analysis *analysis, double even)
{
    struct shift shift = {even, 0};
    /* Ranges of one recording differ in what the program did, which is what is asked for. Waits
     * share no shift. */
    if (analysis->selection.one_recording || analysis->selection.intervals)
        return shift;
    struct witnesses witnesses = find_witnesses(&analysis->functions);
    /* One function alone cannot show that a change is shared. */
    struct witness sum = witnesses.count > 1 ? pool(&witnesses, even) : (struct witness){0};
    if (sum.before > 0) {
        /* A few small functions that moved by chance must not excuse a large one. */
        bool evident = fabs(log_ratio(&sum) - log(even)) >= 2 * sqrt(counting_variance(&sum));
        shift.count_ratio = evident ? sum.after / sum.before : even;
        double variance = evident ? counting_variance(&sum) : 0;
        if (witnesses.count >= LEAST_FOR_SCATTER)
            variance += excess_variance(&witnesses, sum.after / sum.before);
        shift.scatter = sqrt(variance);
    }
    ARRAY_FREE(witnesses);
    return shift;
}

/* By node: its samples that end in the kernel, less those that do not. */
static double *kernel_leads(const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->tree;
    double *lead = allocate(calltree_count(tree), sizeof *lead);
    for (uint32_t node = calltree_count(tree) - 1; node > ROOT_STACK; node--) {
        struct costs self = costs_without_interrupts(calltree_self(tree, node));
        double samples = (double)(self.side[SIDE_BASE].samples + self.side[SIDE_MAIN].samples);
        const struct frame *frame = frames_at(analysis_frames(analysis), tree->frames.items[node]);
        lead[node] += frame->kind == KIND_KERNEL ? samples : -samples;
        lead[calltree_at(tree, node)->parent] += lead[node];
    }
    return lead;
}

bool *shift_mark_kernel_work(const struct analysis *analysis)
{
    const struct functions *functions = &analysis->functions;
    double *lead = kernel_leads(analysis);
    double *lead_of_name = allocate(functions->name_count, sizeof *lead_of_name);
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(&analysis->tree); node++)
        lead_of_name[calltree_at(&analysis->tree, node)->label] += lead[node];
    bool *marks = lead[ROOT_STACK] < 0 ? allocate(functions->list.count, sizeof *marks) : NULL;
    for (size_t i = 0; marks && i < functions->list.count; i++)
        marks[i] = lead_of_name[functions->list.items[i].name] > 0;
    free(lead_of_name);
    free(lead);
    return marks;
}
