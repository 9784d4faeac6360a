/* Makes a benchmark's runs, and loads them into a job. */
#ifndef NCFLAME_CLI_RUN_BENCHMARK_H
#define NCFLAME_CLI_RUN_BENCHMARK_H

#include "cli/job.h"
#include "output/tables/bench.h"

/*
 * The runs are left in `folder`, which exists. An interrupt ends them, is left pending, and is a
 * failure only if there are none yet.
 */
bool benchmark_run(struct job *job, const char *folder, struct analysis_caches *caches,
                   struct sampling_cost *cost, struct error *error);

#endif
