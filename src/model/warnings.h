/* Things that the user should know, each said once. */
#ifndef NCFLAME_MODEL_WARNINGS_H
#define NCFLAME_MODEL_WARNINGS_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/hash.h"
#include "base/memory.h"

enum warning_kind {
    WARNING_OTHER,
    WARNING_INCOMPLETE, /* samples are missing from the end of an input */
    WARNING_SKIPPED,    /* the lines that a recording counts as skipped */
};

struct warning {
    const char *text;
    enum warning_kind kind;
    uint32_t input; /* that it is about, or NO_ID */
};

/* All zeros is the empty list. */
struct warnings {
    ARRAY(struct warning) list;
    struct arena texts;
};

/* Copies the text. A repeat for the same input is dropped. */
void warnings_add(struct warnings *warnings, uint32_t input, enum warning_kind kind,
                  const char *format, ...) PRINTF_LIKE(4, 5);

void warnings_free(struct warnings *warnings);

#endif
