/* Writes pprof's profile.proto, with the labels and comments of doc/export.md. */
#ifndef NCFLAME_OUTPUT_PPROF_H
#define NCFLAME_OUTPUT_PPROF_H

#include "output/excerpt.h"
#include "output/sink.h"

/* `inlines_on_demand` says that inlined calls were loaded only so that the export has them. */
bool pprof_write(struct sink *sink, const struct excerpt *excerpt, bool inlines_on_demand,
                 struct error *error);

#endif
