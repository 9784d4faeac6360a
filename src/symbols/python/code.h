/* The names, files and lines of a running interpreter's code objects. Its memory is not trusted. */
#ifndef NCFLAME_SYMBOLS_PYTHON_CODE_H
#define NCFLAME_SYMBOLS_PYTHON_CODE_H

#include <sys/uio.h>

#include "base/buffer.h"
#include "base/id_map.h"
#include "base/strings.h"
#include "symbols/python/layout.h"

/* The texts last until the next call of python_code_at(). */
struct python_code {
    struct span name;
    struct span file;
    struct span lines; /* the interpreter's table */
    uint32_t first_line;
    uint64_t constants;    /* the address of its tuple */
    struct iovec parts[3]; /* where the process has the three texts */
    uint32_t contents;     /* a hash of what it had there */
};

/* All zeros at first. It serves any number of processes. */
struct python_codes {
    ARRAY(struct python_code) list;
    struct id_map by_identity;
    struct id_map types; /* by pid and address: whether it is that of code objects */
    struct strings texts;
    struct buffer scratch;
    size_t text_bytes;
};

/* NULL if there is no code object at the address. */
const struct python_code *python_code_at(struct python_codes *codes,
                                         const struct python_layout *layout, pid_t pid,
                                         uint64_t address);

/* The line of the instruction at an offset in bytes; 0 if it has none. */
uint32_t python_code_line(const struct python_code *code, unsigned version, int64_t offset);

void python_codes_free(struct python_codes *codes);

/* A member of an object whose start has been copied. */
static inline uint64_t python_member(const char *head, size_t offset)
{
    uint64_t word = 0;
    memcpy(&word, head + offset, sizeof word);
    return word;
}

#endif
