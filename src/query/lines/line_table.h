/*
 * The source lines of a profile's stacks, each looked up when it is first asked for. It is a cache,
 * and may outlast any number of analyses of one profile.
 */
#ifndef NCFLAME_QUERY_LINES_LINE_TABLE_H
#define NCFLAME_QUERY_LINES_LINE_TABLE_H

#include "model/profile.h"
#include "symbols/line_finder.h"

struct source_line {
    uint32_t file;   /* among the table's; or NO_ID */
    uint32_t number; /* or 0 */
};

/* All zeros is the empty table. */
struct line_table {
    uint64_t renumberings;
    ARRAY(struct source_line) of_location;
    ARRAY(void *) finders; /* by module; or NULL */
    struct strings files;
    struct buffer path;
};

/* The line that the last frame of a stack is at: by its location, or else by its name. */
struct source_line line_table_find(struct line_table *table, const struct profile *profile,
                                   uint32_t stack);

/* Empty for NO_ID. */
static inline struct span line_table_file(const struct line_table *table, uint32_t file)
{
    return file == NO_ID ? SPAN("") : strings_text(&table->files, file);
}

/* The address of a location as objdump has it, or 0. */
uint64_t line_table_address(struct line_table *table, const struct profile *profile,
                            uint32_t location);

/* The line of any place in a module. */
struct source_line line_table_look_up(struct line_table *table, const struct profile *profile,
                                      const struct location *location);

/* The function that holds a location. False if its code is not at hand. */
bool line_table_code(struct line_table *table, const struct profile *profile, uint32_t location,
                     struct code_range *code);

/* `module` may be NO_ID. */
enum line_obstacle line_table_obstacle(struct line_table *table, const struct profile *profile,
                                       uint32_t module);

void line_table_free(struct line_table *table);

#endif
