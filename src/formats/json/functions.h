/* The functions of scripts, which are known by a name and a file, and the frames that they get. */
#ifndef NCFLAME_FORMATS_JSON_FUNCTIONS_H
#define NCFLAME_FORMATS_JSON_FUNCTIONS_H

#include "base/id_map.h"
#include "formats/context.h"
#include "formats/short_paths.h"

struct script_function {
    uint32_t name; /* or NO_ID */
    uint32_t file; /* or NO_ID */
    uint32_t line; /* or 0 */
};

#define NO_FUNCTION ((struct script_function){NO_ID, NO_ID, 0})

/* All zeros, with the context set, is the empty table. */
struct script_functions {
    struct reader_context *context;
    struct strings names;
    struct strings files;
    struct short_paths short_paths; /* of the files */
    struct id_map frames;
    struct buffer text;
};

/* The ids for a struct script_function. A file may be given as a URL. */
uint32_t script_name(struct script_functions *table, struct span name);
uint32_t script_file(struct script_functions *table, struct span url);

/* 0 for a number that is no line's. */
static inline uint32_t script_line(double number)
{
    return number >= 1 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

/* "f (a.js)" or "(anonymous) (a.js:12)". Only once all files are known, as they may share a name.
 */
uint32_t script_frame(struct script_functions *table, struct script_function function);

uint32_t script_location(struct script_functions *table, struct script_function function);

/* The stack of a sample that has no frames. */
uint32_t script_empty_stack(struct script_functions *table, uint32_t root);

void script_functions_free(struct script_functions *table);

#endif
