/* Tells what a file holds, without loading it. */
#ifndef NCFLAME_LOAD_PROBE_H
#define NCFLAME_LOAD_PROBE_H

/*
 * The name of the format that a regular file surely has, once it is decompressed; or NULL. A
 * perf.data is known in every build.
 */
const char *probe_format(const char *path);

#endif
