/* Means of repeated runs on two sides, and how sure their ratio is. */
#ifndef NCFLAME_QUERY_COMPARE_ESTIMATE_H
#define NCFLAME_QUERY_COMPARE_ESTIMATE_H

#include "model/profile.h"

enum verdict {
    VERDICT_NOISE,
    VERDICT_GREW,
    VERDICT_SHRANK,
    VERDICT_NEW,
    VERDICT_GONE,
    VERDICT_UNKNOWN, /* there are no sample counts to judge by */
};

/* How the runs were made. */
struct design {
    uint32_t runs[SIDES];
    bool is_paired; /* each right beside one of the other side */
};

/* Degrees of freedom; 0 if the runs tell nothing of their spread. */
uint32_t design_freedom(struct design design);

/* All zeros is before the first run. */
struct moments {
    double sum[SIDES];
    double squares[SIDES];
    double products;
};

/* Adds a pair; or a lone run, with zero for the other side. */
void moments_add(struct moments *moments, const double values[SIDES]);

/* Of the two means. */
struct variation {
    double variance[SIDES];
    double covariance;
};

/* `scale` turns a side's sum into its mean. The design has some freedom. */
struct variation variation_of(const struct moments *moments, struct design design,
                              const double scale[SIDES]);

/* The standard error of after minus before. */
double variation_error(struct variation variation);

struct estimate {
    double before;
    double after;
    double margin; /* half the width of the interval of their difference; NAN if not known */
    double low;    /* the bounds of their ratio; likewise */
    double high;   /* may be infinite */
    enum verdict verdict;
};

/* With intervals of `errors` standard errors, and no verdict yet. */
struct estimate estimate_of(double before, double after, struct variation variation, double errors);

/* With no intervals. */
struct estimate estimate_of_one_run(double before, double after);

/* Whether it is known to have changed. */
static inline bool estimate_has_moved(struct estimate estimate)
{
    return estimate.verdict != VERDICT_NOISE && estimate.verdict != VERDICT_UNKNOWN;
}

/* The largest change that its interval allows, as a share of before. */
double estimate_bound(struct estimate estimate);

#endif
