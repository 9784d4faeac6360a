/* A flame graph as one self-contained, interactive SVG. */
#ifndef NCFLAME_OUTPUT_SVG_H
#define NCFLAME_OUTPUT_SVG_H

#include "output/sink.h"
#include "output/svg_options.h"
#include "render/presentation.h"

struct svg_options svg_defaults(void);

/* Whether `name` is "yellow", "blue", "green", "grey" or "#rrggbb". */
bool svg_is_background(const char *name);

/* Fails, having written nothing, if the presentation's zoom or search does. */
bool svg_write(struct sink *sink, const struct analysis *analysis, const struct presentation *show,
               const struct svg_options *options, struct error *error);

#endif
