#include "query/compare/shift.h"

#include <math.h>

/* Functions whose log ratios are this close, beyond counting noise, agree on the shift. */
#define AGREEMENT 0.07

/* However many samples a function has, it tells the scatter no better than to this deviation. */
#define BEST_PRECISION 0.05

/* Functions that scatter by more than this have mostly changed, and must not hide each other. */
#define MOST_SCATTER 0.15

enum {
    SOLID_COUNT = 20, /* samples on each side that make a function a reference */
    LEAST_FOR_SCATTER = 5,
};

/* A function that has enough samples to show how much all changed. */
struct reference {
    double before;
    double after;
    double value; /* what a median is taken of */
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

static double counting_variance(const struct reference *reference)
{
    return 1 / reference->before + 1 / reference->after;
}

static int compare_references(const void *left, const void *right)
{
    return COMPARE(((const struct reference *)left)->value,
                   ((const struct reference *)right)->value);
}

/* The median value. Between the two middle ones, the point nearest to `preferred`. */
static double median(struct references *references, double preferred)
{
    ARRAY_SORT(*references, compare_references);
    return CLAMP(preferred, references->items[(references->count - 1) / 2].value,
                 references->items[references->count / 2].value);
}

static double weight_of(const struct reference *reference)
{
    return 1 / (counting_variance(reference) + BEST_PRECISION * BEST_PRECISION);
}

/* The median of sorted references, where those with more samples weigh more. */
static double weighted_median(const struct references *references)
{
    double half = 0;
    for (size_t i = 0; i < references->count; i++)
        half += weight_of(&references->items[i]) / 2;
    size_t at = 0;
    for (; at + 1 < references->count && half > weight_of(&references->items[at]); at++)
        half -= weight_of(&references->items[at]);
    return references->items[at].value;
}

/* The sum of the functions that agree with the median ratio, which makes that precise. */
static struct reference pool(struct references *references, double even)
{
    for (size_t i = 0; i < references->count; i++)
        references->items[i].value = log_ratio(&references->items[i]);
    double middle = median(references, log(even));
    struct reference sum = {0};
    for (size_t i = 0; i < references->count; i++) {
        const struct reference *reference = &references->items[i];
        if (fabs(reference->value - middle) <= AGREEMENT + 2 * sqrt(counting_variance(reference))) {
            sum.before += reference->before;
            sum.after += reference->after;
        }
    }
    return sum;
}

/* The variance of the functions around `ratio`, beyond what counting can explain. */
static double excess_variance(struct references *references, double ratio)
{
    /* Half of a normal variable's squares lie below this many variances. */
    const double median_square = 0.455;
    /* The standard error of such a median, in variances, times the root of their number. */
    const double median_error = 2.33;
    double precision = 0;
    for (size_t i = 0; i < references->count; i++) {
        struct reference *reference = &references->items[i];
        reference->value = pow(log_ratio(reference) - log(ratio), 2) / median_square -
                           counting_variance(reference);
        precision += pow(counting_variance(reference), -2);
    }
    /* Small functions can sway the plain median by chance, and a few changed ones the other. */
    double plain = median(references, 0);
    double evident = fmin(plain, weighted_median(references)) - median_error / sqrt(precision);
    return CLAMP(evident, 0, MOST_SCATTER * MOST_SCATTER);
}

static struct references find_references(const struct functions *functions)
{
    struct references references = {0};
    for (size_t i = 0; i < functions->list.count; i++) {
        struct costs self = costs_without_interrupts(functions->list.items[i].self);
        uint64_t before = self.side[SIDE_BASE].samples;
        uint64_t after = self.side[SIDE_MAIN].samples;
        if (MIN(before, after) >= SOLID_COUNT)
            ARRAY_PUSH(references, (struct reference){(double)before, (double)after, 0});
    }
    return references;
}

struct shift shift_find(const struct analysis *analysis, double even)
{
    struct shift shift = {even, 0};
    /* Ranges of one recording differ in what the program did, which is what is asked for. Waits
     * share no shift. */
    if (analysis->selection.one_recording || analysis->selection.intervals)
        return shift;
    struct references references = find_references(&analysis->functions);
    /* One function alone cannot show that a change is shared. */
    struct reference sum = references.count > 1 ? pool(&references, even) : (struct reference){0};
    if (sum.before > 0) {
        /* A few small functions that moved by chance must not excuse a large one. */
        bool evident = fabs(log_ratio(&sum) - log(even)) >= 2 * sqrt(counting_variance(&sum));
        shift.count_ratio = evident ? sum.after / sum.before : even;
        double variance = evident ? counting_variance(&sum) : 0;
        if (references.count >= LEAST_FOR_SCATTER)
            variance += excess_variance(&references, sum.after / sum.before);
        shift.scatter = sqrt(variance);
    }
    ARRAY_FREE(references);
    return shift;
}

/* By node: its samples that end in the kernel, less those that do not. */
static double *kernel_surplus(const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->tree;
    double *surplus = allocate(calltree_count(tree), sizeof *surplus);
    for (uint32_t node = calltree_count(tree) - 1; node > ROOT_STACK; node--) {
        struct costs self = costs_without_interrupts(calltree_self(tree, node));
        double samples = (double)(self.side[SIDE_BASE].samples + self.side[SIDE_MAIN].samples);
        const struct frame *frame = frames_at(analysis_frames(analysis), tree->frames.items[node]);
        surplus[node] += frame->kind == KIND_KERNEL ? samples : -samples;
        surplus[calltree_at(tree, node)->parent] += surplus[node];
    }
    return surplus;
}

bool *shift_mark_kernel_work(const struct analysis *analysis)
{
    const struct functions *functions = &analysis->functions;
    double *surplus = kernel_surplus(analysis);
    double *surplus_of_name = allocate(functions->name_count, sizeof *surplus_of_name);
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(&analysis->tree); node++)
        surplus_of_name[calltree_at(&analysis->tree, node)->label] += surplus[node];
    bool *marks = surplus[ROOT_STACK] < 0 ? allocate(functions->list.count, sizeof *marks) : NULL;
    for (size_t i = 0; marks && i < functions->list.count; i++)
        marks[i] = surplus_of_name[functions->list.items[i].name] > 0;
    free(surplus_of_name);
    free(surplus);
    return marks;
}
