/* Estimates as people read them. Intervals are rounded outwards. */
#ifndef NCFLAME_LAYOUT_ESTIMATE_WORDS_H
#define NCFLAME_LAYOUT_ESTIMATE_WORDS_H

#include "base/buffer.h"
#include "base/number.h"
#include "query/compare/estimate.h"

/* "+9.1%", or briefly "+9%"; "12×", "new" or "gone". */
struct number estimate_change(struct estimate estimate, bool brief);

/* "+6.0 to +12.2%", in the same terms; or nothing. */
struct number estimate_interval(struct estimate estimate);

/* Of one that has moved: "3.1% more CPU time (2.2 to 4.0)". */
void estimate_append_claim(struct buffer *out, struct estimate estimate, const char *noun);

#endif
