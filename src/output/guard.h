/* Keeps an output from destroying an input or a recording. A NULL path is standard output. */
#ifndef NCFLAME_OUTPUT_GUARD_H
#define NCFLAME_OUTPUT_GUARD_H

#include "model/profile.h"

/* Fails if `path` is the file `input`, by any name. An `input` of "-" is standard input. */
bool guard_input(const char *path, const char *input, struct error *error);

/* The same for a profile's inputs and programs. Those that are folded stacks may be exempted. */
bool guard_inputs(const char *path, const struct profile *profile, bool but_folded,
                  struct error *error);

/*
 * Fails if `path` holds a recording, unless that has the `format` that is to be written, which may
 * be NULL. Folded stacks do not count, as they are what commands make of recordings.
 */
bool guard_recording(const char *path, const char *format, struct error *error);

#endif
