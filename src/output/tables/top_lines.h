/* The table of source lines, as text or JSON. */
#ifndef NCFLAME_OUTPUT_TABLES_TOP_LINES_H
#define NCFLAME_OUTPUT_TABLES_TOP_LINES_H

#include "output/sink.h"
#include "query/lines/line_costs.h"

/* Both write the first `limit` of the lines. */
void top_lines_write_text(struct sink *sink, const struct analysis *analysis,
                          const struct line_costs *lines, enum measure measure, size_t limit);
void top_lines_write_json(struct sink *sink, const struct analysis *analysis,
                          const struct line_costs *lines, size_t limit);

#endif
