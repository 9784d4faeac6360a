/* What a speedscope file holds. Its frames may come last, so stacks are first of their indexes. */
#ifndef NCFLAME_FORMATS_JSON_SPEEDSCOPE_FILE_H
#define NCFLAME_FORMATS_JSON_SPEEDSCOPE_FILE_H

#include "formats/json/functions.h"
#include "formats/json/parser.h"

#define SPEEDSCOPE_TITLE "speedscope profile"

/* One of the file's "profiles". Its entries are samples, or events. */
struct speedscope_thread {
    uint32_t name; /* among the functions' names; or NO_ID */
    bool evented;
    bool weighted;        /* some value is not 1 */
    uint64_t nanoseconds; /* in its unit; 0 if that is no time */
    bool in_bytes;
    size_t first; /* entry */
    size_t count;
};

struct speedscope_file {
    struct script_functions functions;
    ARRAY(struct script_function) frames;
    ARRAY(struct speedscope_thread) threads;
    struct stacks stacks;
    ARRAY(uint32_t) entry_stacks; /* a sample's; or the one that an event leaves open */
    ARRAY(double) entry_values;   /* a sample's weight; or when an event happened */

    /* While it is parsed. */
    uint32_t stack;
    size_t depth;
    uint32_t event_frame;
    char event_type;
    double event_at;
};

/* Its reader is a struct speedscope_file. */
extern const struct json_schema speedscope_schema;

void speedscope_file_init(struct speedscope_file *file, struct reader_context *context);
void speedscope_file_free(struct speedscope_file *file);

#endif
