#include "query/lines/line_table.h"

#include "model/symbol.h"

#define NO_LINE ((struct source_line){NO_ID, 0})
#define UNSOUGHT UINT32_MAX /* as a number with no file */

#ifdef HAVE_ELFUTILS

/* NULL if the module had no file when it was loaded. */
static struct line_finder *finder_of(struct line_table *table, const struct profile *profile,
                                     uint32_t index)
{
    if (index == NO_ID || profile->modules.items[index].inode == 0)
        return NULL;
    const struct module *module = &profile->modules.items[index];
    while (table->finders.count <= index)
        ARRAY_PUSH(table->finders, NULL);
    if (!table->finders.items[index])
        table->finders.items[index] =
            line_finder_open(module, profile->inputs.items[module->input].symfs);
    return table->finders.items[index];
}

struct source_line line_table_look_up(struct line_table *table, const struct profile *profile,
                                      const struct location *location)
{
    struct line_finder *finder = finder_of(table, profile, location->module);
    table->path.length = 0;
    uint32_t number =
        finder ? line_finder_find(finder, location->address, location->depth, &table->path) : 0;
    return table->path.length
               ? (struct source_line){strings_intern(&table->files, buffer_span(&table->path)),
                                      number}
               : NO_LINE;
}

uint64_t line_table_address(struct line_table *table, const struct profile *profile,
                            uint32_t location)
{
    const struct location *at = locations_at(&profile->locations, location);
    struct line_finder *finder = finder_of(table, profile, at->module);
    return finder ? line_finder_address(finder, at->address) : at->address;
}

enum line_obstacle line_table_obstacle(struct line_table *table, const struct profile *profile,
                                       uint32_t module)
{
    struct line_finder *finder = finder_of(table, profile, module);
    return finder ? line_finder_obstacle(finder) : OBSTACLE_NONE;
}

bool line_table_code(struct line_table *table, const struct profile *profile, uint32_t location,
                     struct code_range *code)
{
    const struct location *at = locations_at(&profile->locations, location);
    struct line_finder *finder = finder_of(table, profile, at->module);
    return finder && line_finder_code(finder, at->address, code);
}

static void close_finders(struct line_table *table)
{
    for (size_t i = 0; i < table->finders.count; i++) {
        if (table->finders.items[i])
            line_finder_close(table->finders.items[i]);
    }
}

#else

struct source_line line_table_look_up(struct line_table *table, const struct profile *profile,
                                      const struct location *location)
{
    (void)table, (void)profile, (void)location;
    return NO_LINE;
}

uint64_t line_table_address(struct line_table *table, const struct profile *profile,
                            uint32_t location)
{
    (void)table;
    return locations_at(&profile->locations, location)->address;
}

enum line_obstacle line_table_obstacle(struct line_table *table, const struct profile *profile,
                                       uint32_t module)
{
    (void)table, (void)profile, (void)module;
    return OBSTACLE_NONE;
}

bool line_table_code(struct line_table *table, const struct profile *profile, uint32_t location,
                     struct code_range *code)
{
    (void)table, (void)profile, (void)location, (void)code;
    return false;
}

static void close_finders(struct line_table *table)
{
    (void)table;
}

#endif

static struct source_line line_in_name(struct line_table *table, struct span name)
{
    struct named_line found;
    return symbol_has_line(name, &found)
               ? (struct source_line){strings_intern(&table->files, found.file), found.line}
               : NO_LINE;
}

static struct source_line find(struct line_table *table, const struct profile *profile,
                               uint32_t stack, bool may_open)
{
    uint32_t id = stacks_location(&profile->stacks, stack);
    if (id == NO_LOCATION)
        return line_in_name(
            table, frames_name(&profile->frames, stacks_at(&profile->stacks, stack)->label));

    if (table->renumberings != profile->renumberings)
        table->of_location.count = 0;
    table->renumberings = profile->renumberings;
    while (table->of_location.count <= id)
        ARRAY_PUSH(table->of_location, (struct source_line){NO_ID, UNSOUGHT});

    struct source_line *line = &table->of_location.items[id];
    const struct location *location = locations_at(&profile->locations, id);
    if (line->file != NO_ID || line->number != UNSOUGHT)
        return *line;
    if (location->file != NO_ID)
        *line = (struct source_line){
            strings_intern(&table->files, strings_text(&profile->locations.files, location->file)),
            location->line};
    else if (location->line)
        *line = (struct source_line){NO_ID, location->line};
    else if (may_open)
        *line = line_table_look_up(table, profile, location);
    else
        return NO_LINE;
    return *line;
}

struct source_line line_table_find(struct line_table *table, const struct profile *profile,
                                   uint32_t stack)
{
    return find(table, profile, stack, true);
}

void line_table_free(struct line_table *table)
{
    close_finders(table);
    ARRAY_FREE(table->finders);
    ARRAY_FREE(table->of_location);
    strings_free(&table->files);
    buffer_free(&table->path);
}
