/* What `ncflame record` does before and after browsing. */
#ifndef NCFLAME_CLI_RECORDING_H
#define NCFLAME_CLI_RECORDING_H

#include "cli/request.h"
#include "record/recorder.h"

#define FALSE_START_FORMAT "the command seems not to have started, so %s is left as it was"

/* Starts the sampler, and lines its samples up in the loader. */
bool recording_start(struct recorder *recorder, const struct request *request,
                     struct loader *loader, struct error *error);

/*
 * Ends the recording and all its processes, shows the end of the command's output, and closes
 * the saved file. `ok` says whether all went well so far; returns whether it still has.
 */
bool recording_end(struct recorder *recorder, struct loader *loader, struct error *error);

/* Reports the last lines of what a command printed. */
void recording_show_output(struct span output);

#endif
