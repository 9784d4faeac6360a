/* A heap profile in one sentence: "Peak 312 MB, mostly load_map; 52 MB never freed, mostly
 * remember". */
#ifndef NCFLAME_LAYOUT_HEAP_WORDS_H
#define NCFLAME_LAYOUT_HEAP_WORDS_H

#include "query/analysis.h"

/* Leaves out the resident size, and then shortens the names, to fit in `columns`. */
void heap_words_append(struct buffer *out, const struct analysis *analysis, int columns);

#endif
