#include "query/compare/comparison.h"

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    free(comparison->in_interrupt);
    free(comparison->noise.spread.functions);
    free(comparison->causes.of_function);
    free(comparison->causes.charged);
    free(comparison);
}
