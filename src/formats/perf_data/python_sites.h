/*
 * Lines of Python functions, which stand in call chains as addresses that no code can have. Each is
 * made from what it names, and a note gives that before its first use.
 */
#ifndef NCFLAME_FORMATS_PERF_DATA_PYTHON_SITES_H
#define NCFLAME_FORMATS_PERF_DATA_PYTHON_SITES_H

#include "base/id_map.h"
#include "formats/context.h"
#include "symbols/python/code.h"

#define PYTHON_SITE_TAG (UINT64_C(0x7e) << 56)

/* These need no note. */
enum python_mark {
    PYTHON_UNNAMED = 1, /* functions that could not be read at the sample's moment */
    PYTHON_INTERPRETER, /* outside all functions */
    PYTHON_COLLECTOR,
    PYTHON_GIL,
    PYTHON_LOCK,
    PYTHON_MARKS,
};

static inline bool is_python_site(uint64_t address)
{
    return address >> 56 == PYTHON_SITE_TAG >> 56;
}

static inline uint64_t python_mark(enum python_mark mark)
{
    return PYTHON_SITE_TAG | mark;
}

struct python_site {
    struct span name;
    struct span file;
    uint32_t line;
    uint32_t frame; /* in the profile; or 0 until it is needed */
    uint32_t location;
};

/* All zeros is none. */
struct python_sites {
    struct id_map by_address;
    ARRAY(struct python_site) list;
    struct strings texts;
};

/* The address of a line, which may be 0. If that is new, appends its note to `notes` or NULL. */
uint64_t python_sites_add(struct python_sites *sites, const struct python_code *code, uint32_t line,
                          struct buffer *notes);

/* Takes the body of any note. False if it is of another kind. */
bool python_sites_read(struct python_sites *sites, struct span body);

/* With its frame and location. */
struct python_site python_sites_name(struct python_sites *sites, struct reader_context *context,
                                     uint64_t address);

/* Forgets the ids of frames and locations. */
void python_sites_forget(struct python_sites *sites);

void python_sites_free(struct python_sites *sites);

#endif
