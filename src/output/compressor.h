/* Writes gzip. */
#ifndef NCFLAME_OUTPUT_COMPRESSOR_H
#define NCFLAME_OUTPUT_COMPRESSOR_H

#include "base/error.h"

/* Fails in a build without zlib, where the rest must not be called. */
bool compressor_exists(struct error *error);

struct compressor *compressor_open(void);

/* Replaces the bytes with as much of their compressed form as is ready; if they are `last`, all. */
void compressor_run(struct compressor *compressor, struct buffer *bytes, bool last);

/* Takes NULL too. */
void compressor_close(struct compressor *compressor);

#endif
