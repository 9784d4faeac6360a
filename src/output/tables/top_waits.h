/* The table of single waits, as text or JSON. */
#ifndef NCFLAME_OUTPUT_TABLES_TOP_WAITS_H
#define NCFLAME_OUTPUT_TABLES_TOP_WAITS_H

#include "output/sink.h"
#include "query/time/wait_list.h"

/* Both write the first `limit` waits. */
void top_waits_write_text(struct sink *sink, const struct analysis *analysis,
                          const struct wait_list *waits, size_t limit);
void top_waits_write_json(struct sink *sink, const struct analysis *analysis,
                          const struct wait_list *waits, size_t limit);

#endif
