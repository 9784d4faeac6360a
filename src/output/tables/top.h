/* The table of functions, as text or JSON. */
#ifndef NCFLAME_OUTPUT_TABLES_TOP_H
#define NCFLAME_OUTPUT_TABLES_TOP_H

#include "output/sink.h"
#include "query/ranking.h"

/* Both write the first `limit` rows of a ranking by `measure`. */
void top_write_text(struct sink *sink, const struct analysis *analysis,
                    const struct ranking *ranking, enum measure measure, size_t limit);
void top_write_json(struct sink *sink, const struct analysis *analysis,
                    const struct ranking *ranking, enum measure measure, size_t limit);

/* What the other tables share with it. */

/* What the profile is, and the titles of the columns, with `last` after those of the figures.
 * `has_totals` says that some rows of self weights show their total instead. */
void top_write_heading(struct sink *sink, const struct analysis *analysis, enum measure measure,
                       bool has_totals, const char *last);

void top_append_costs(struct buffer *out, const struct sink *sink, const struct analysis *analysis,
                      struct costs self, struct costs total, enum measure measure);
void top_append_change(struct buffer *out, const struct sink *sink, const struct analysis *analysis,
                       struct costs costs, enum verdict verdict);

/* On a terminal the name is shortened, so that the row fits with `spared` more columns. */
void top_append_name(struct buffer *out, const struct sink *sink, struct span name, int spared);

/* On a terminal these fit its width: a row is cut, and words are wrapped. */
void top_write_row(struct sink *sink, struct span row);
void top_write_words(struct sink *sink, struct span text);

/* Opens the object, and leaves it open. */
void top_append_json_totals(struct buffer *out, const struct analysis *analysis);

#endif
