/* What all that write exports share. */
#ifndef NCFLAME_CLI_RUN_RUN_EXPORT_H
#define NCFLAME_CLI_RUN_RUN_EXPORT_H

#include "cli/request.h"
#include "output/writer.h"

/*
 * Loads the most detail that any command shows, so that the export can answer them all. Its reader
 * leaves out what the options of that time do not ask for. Steps, though, must meet the same names
 * as in other commands.
 */
struct read_options export_read_options(const struct request *request, enum output output);

/* Whether no input shows inlined calls by default: all are perf.data with call chains. */
bool export_hides_inlines(const struct analysis *analysis);

#endif
