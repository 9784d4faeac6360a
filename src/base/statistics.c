#include "base/statistics.h"

#include <math.h>

/* The finite series in the cosine that whole degrees of freedom allow. */
static double student_tail(double deviations, uint32_t freedom)
{
    double angle = atan(fabs(deviations) / sqrt(freedom));
    double term = freedom % 2 ? cos(angle) : 1;
    double sum = 0;
    for (uint32_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cos(angle) * cos(angle) * (power + 1) / (power + 2);
    }
    sum *= sin(angle);
    return 1 - (freedom % 2 ? (angle + sum) * M_2_PI : sum);
}

double tail_chance(double deviations, uint32_t freedom)
{
    return freedom == KNOWN_VARIANCE ? erfc(fabs(deviations) / M_SQRT2)
                                     : student_tail(deviations, freedom);
}

double tail_threshold(double chance, uint32_t freedom)
{
    double low = 0;
    double high = 1e6;
    while (high - low > high * 1e-6) {
        double middle = (low + high) / 2;
        *(tail_chance(middle, freedom) > chance ? &low : &high) = middle;
    }
    return high;
}
