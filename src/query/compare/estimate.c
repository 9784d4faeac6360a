#include "query/compare/estimate.h"

#include <math.h>

uint32_t design_freedom(struct design design)
{
    if (!design.runs[SIDE_MAIN] || !design.runs[SIDE_BASE])
        return 0;
    return design.runs[SIDE_MAIN] - 1 + (design.is_paired ? 0 : design.runs[SIDE_BASE] - 1);
}

void moments_add(struct moments *moments, const double values[SIDES])
{
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        moments->sum[side] += values[side];
        moments->squares[side] += values[side] * values[side];
    }
    moments->products += values[SIDE_MAIN] * values[SIDE_BASE];
}

struct variation variation_of(const struct moments *moments, struct design design,
                              const double scale[SIDES])
{
    double squares[SIDES]; /* of the runs' distances from their mean */
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        double runs = design.runs[side];
        squares[side] = fmax(moments->squares[side] - pow(moments->sum[side], 2) / runs, 0) *
                        pow(scale[side] * runs, 2);
    }
    struct variation variation = {0};
    double pooled = (squares[SIDE_MAIN] + squares[SIDE_BASE]) / design_freedom(design);
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        double runs = design.runs[side];
        /* A side with fewer runs, which may be one, borrows from the other. */
        bool is_even = design.runs[SIDE_MAIN] == design.runs[SIDE_BASE];
        variation.variance[side] = (is_even ? squares[side] / (runs - 1) : pooled) / runs;
    }
    double pairs = design.runs[SIDE_MAIN];
    if (design.is_paired)
        variation.covariance =
            (moments->products - moments->sum[SIDE_MAIN] * moments->sum[SIDE_BASE] / pairs) *
            scale[SIDE_MAIN] * scale[SIDE_BASE] * pairs / (pairs - 1);
    return variation;
}

double variation_error(struct variation variation)
{
    return sqrt(fmax(variation.variance[SIDE_MAIN] + variation.variance[SIDE_BASE] -
                         2 * variation.covariance,
                     0));
}

/*
 * Fieller's interval: the ratios r for which the mean of after - r * before is within so many
 * standard errors of zero. So it leaves out 1 just when the difference's interval leaves out 0.
 */
struct estimate estimate_of(double before, double after, struct variation variation, double errors)
{
    double a = before * before - errors * errors * variation.variance[SIDE_BASE];
    double b = before * after - errors * errors * variation.covariance;
    double c = after * after - errors * errors * variation.variance[SIDE_MAIN];
    double root = b + sqrt(fmax(b * b - a * c, 0));
    return (struct estimate){.before = before,
                             .after = after,
                             .margin = errors * variation_error(variation),
                             .low = c > 0 ? c / root : 0,
                             .high = a > 0 ? root / a : INFINITY,
                             .verdict = VERDICT_UNKNOWN};
}

struct estimate estimate_of_one_run(double before, double after)
{
    return (struct estimate){before, after, NAN, NAN, NAN, VERDICT_UNKNOWN};
}

double estimate_bound(struct estimate estimate)
{
    return fmax(estimate.high - 1, 1 - estimate.low);
}
