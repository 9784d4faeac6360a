/* The palettes of flamegraph.pl: a hue by the sort of frame, and a shade by a hash of its name. */
#ifndef NCFLAME_LAYOUT_CLASSIC_H
#define NCFLAME_LAYOUT_CLASSIC_H

#include "layout/palette.h"

struct rgb classic_color(enum scheme scheme, struct span name, enum frame_kind kind, uint32_t seed);

void classic_legend(enum scheme scheme, struct legend *legend);

#endif
