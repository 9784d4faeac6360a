/* Tails of the normal and of Student's distribution. All chances are for both directions. */
#ifndef NCFLAME_BASE_STATISTICS_H
#define NCFLAME_BASE_STATISTICS_H

#include <stdint.h>

/* As degrees of freedom, this gives the normal distribution. */
#define KNOWN_VARIANCE 0

/* The chance of being further from zero than `deviations`. */
double tail_chance(double deviations, uint32_t freedom);

/* The reverse. */
double tail_threshold(double chance, uint32_t freedom);

#endif
