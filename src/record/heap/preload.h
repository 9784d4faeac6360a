/* Gets the heap's library into a command. */
#ifndef NCFLAME_RECORD_HEAP_PRELOAD_H
#define NCFLAME_RECORD_HEAP_PRELOAD_H

#include "base/error.h"
#include "record/heap/ring.h"

/* From src/record/heap/shim. */
extern const char shim_image[];
extern const size_t shim_image_size;

/* All zeros is none. */
struct preload {
    int fd; /* for its owner to close */
    uint64_t inode;
    char path[sizeof "/proc/2147483647/fd/2147483647"]; /* which lasts as long as this process */
    uint64_t socket;
    uint64_t token;
};

/* Fails, with what works instead, for a program that would not load it. */
bool preload_prepare(struct preload *preload, const char *program, struct error *error);

/* Changes the environment of this process, for its children. */
void preload_export(const struct preload *preload, uint64_t period);

#endif
