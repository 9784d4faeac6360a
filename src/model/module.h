/* A file of code that an input names, and what became of the search for its symbols. */
#ifndef NCFLAME_MODEL_MODULE_H
#define NCFLAME_MODEL_MODULE_H

#include <stdbool.h>
#include <stdint.h>

enum module_state {
    MODULE_UNSOUGHT, /* the input came with its names */
    MODULE_FOUND,
    MODULE_MISSING,
    MODULE_DIFFERENT, /* the file here is another build */
    MODULE_DOUBTFUL,  /* there is no build id, and the file's inode or time speaks against it */
    MODULE_HIDDEN,    /* the kernel shows no addresses */
};

/* Strings last as long as the profile. */
struct module {
    const char *path;     /* frames have its last part */
    const char *build_id; /* in hexadecimal; empty if it is not known */

    enum module_state state;
    uint64_t inode;   /* of the file that was found; or 0 */
    int64_t modified; /* that file, in nanoseconds since 1970; or 0 */
    bool is_undated;  /* that is the time of a copy, and the program has been rebuilt since */
    uint32_t input;
    bool is_executable; /* a process mapped it first, as the kernel does the program that it runs */
    bool is_go;         /* that file was built by Go */
};

#endif
