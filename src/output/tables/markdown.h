/* Markdown that also reads well as plain text. */
#ifndef NCFLAME_OUTPUT_TABLES_MARKDOWN_H
#define NCFLAME_OUTPUT_TABLES_MARKDOWN_H

#include "base/memory.h"
#include "output/sink.h"

/* Writes a line. Except to a terminal, words that would be taken for markup become code. */
void markdown_line(struct sink *sink, struct span line);

/* All zeros but the number of columns is an empty one. The first column is text, the rest figures.
 */
struct markdown_table {
    size_t columns;
    ARRAY(struct buffer) cells; /* the headings first */
};

void markdown_add_cell(struct markdown_table *table, struct span text);

/* Writes it after an empty line, and frees it. */
void markdown_write_table(struct sink *sink, struct markdown_table *table);

#endif
