/* flamegraph.pl's palette.map, which keeps each function's colour from one picture to the next. */
#ifndef NCFLAME_OUTPUT_PALETTE_MAP_H
#define NCFLAME_OUTPUT_PALETTE_MAP_H

#include "base/error.h"
#include "base/strings.h"
#include "render/style.h"

#define PALETTE_MAP_FILE "palette.map"

/* All zeros is the empty map. */
struct palette_map {
    struct strings names;
    ARRAY(struct rgb) colors;
    struct buffer text; /* the file's lines, understood or not, and then the new ones */
    bool extended;
};

/* A file that does not exist is an empty map. */
bool palette_map_read(struct palette_map *map, const char *path, struct error *error);

/* Adds the new names to the end of the file, which is replaced as a whole. */
bool palette_map_write(struct palette_map *map, const char *path, struct error *error);

void palette_map_free(struct palette_map *map);

/* The colour that `name` has. If it has none, it gets `otherwise`. */
struct rgb palette_map_color(struct palette_map *map, struct span name, struct rgb otherwise);

/* Reads "rgb(1,2,3)" or "#010203". */
bool rgb_parse(struct span text, struct rgb *color);

#endif
