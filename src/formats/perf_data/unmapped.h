/* A recording that goes on for hours must forget the files of processes that are gone. */
#ifndef NCFLAME_FORMATS_PERF_DATA_UNMAPPED_H
#define NCFLAME_FORMATS_PERF_DATA_UNMAPPED_H

#include "formats/perf_data/session.h"

/* Frees the dsos that no process maps, if their number has doubled. That renumbers the others. */
void session_drop_unmapped(struct session *session);

#endif
