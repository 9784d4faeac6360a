/* The table of functions, as text or JSON. */
#ifndef NCFLAME_OUTPUT_TOP_H
#define NCFLAME_OUTPUT_TOP_H

#include "output/sink.h"
#include "query/ranking.h"

/* Both write the first `limit` rows of a ranking by `measure`. */
void top_write_text(struct sink *sink, const struct analysis *analysis,
                    const struct ranking *ranking, enum measure measure, size_t limit);
void top_write_json(struct sink *sink, const struct analysis *analysis,
                    const struct ranking *ranking, enum measure measure, size_t limit);

#endif
