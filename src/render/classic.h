/* The palettes of flamegraph.pl: a hue by the sort of frame, and a shade by a hash of its name. */
#ifndef NCFLAME_RENDER_CLASSIC_H
#define NCFLAME_RENDER_CLASSIC_H

#include "model/frames.h"
#include "render/legend.h"
#include "render/scheme.h"

struct rgb classic_color(enum scheme scheme, struct span name, enum frame_kind kind, uint32_t seed);

void classic_legend(enum scheme scheme, struct legend *legend);

#endif
