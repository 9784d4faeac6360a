/* What the fuzz targets share. A target aborts when it finds a fault. */
#ifndef NCFLAME_TESTS_FUZZ_TARGETS_H
#define NCFLAME_TESTS_FUZZ_TARGETS_H

#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"

/* `dice` is a hash of the bytes, from which a target takes its options. */
void fuzz_perf_data(struct span bytes, uint32_t dice);
void fuzz_unwind(struct span bytes, uint32_t dice);
void fuzz_jit_map(struct span bytes, uint32_t dice);

/* Loads the bytes, analyses each event and folds it. Returns the number of samples. */
uint64_t fuzz_reader(struct span bytes, uint32_t dice);

/* A descriptor at the start of a new file in memory. */
int file_in_memory(struct span bytes);

/* Makes every path lead to `fd`, until this is called with -1. */
void files_redirect(int fd);

static inline void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "it is not true that %s\n", what);
    abort();
}

#endif
