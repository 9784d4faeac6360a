/* What the kernel counted of each run of a benchmark. */
#ifndef NCFLAME_QUERY_COMPARE_USAGE_H
#define NCFLAME_QUERY_COMPARE_USAGE_H

#include "query/analysis.h"

/* In nanoseconds or bytes. */
double usage_of(const struct recording *run, enum usage usage);

/* "wall time". */
const char *usage_name(enum usage usage);
const char *usage_unit(enum usage usage);

struct run_values {
    double *items;
    size_t count;
    size_t capacity;
};

/* Those of one side, in order. The caller frees them. */
struct run_values usage_list(const struct selection *selection, enum usage usage, enum side side);

struct run_summary {
    double mean;
    double deviation; /* NAN for one run */
    double least;
    double most;
};

struct run_summary usage_summary(const struct selection *selection, enum usage usage,
                                 enum side side);

/* From pairs of values, with a verdict that is false with the given chance. */
struct estimate usage_compare(struct run_values before, struct run_values after, double chance);

#endif
