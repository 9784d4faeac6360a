/* The strings, mappings, functions and locations of a pprof profile that is being written. */
#ifndef NCFLAME_OUTPUT_PPROF_TABLES_H
#define NCFLAME_OUTPUT_PPROF_TABLES_H

#include "output/excerpt.h"
#include "output/sink.h"

/* The location at the end of a stack. It holds a function and the calls that were inlined in it. */
struct stack_end {
    uint32_t location; /* 0 until it is needed */
    uint32_t rest;     /* the stack before those frames */
};

/* Messages are interned without their ids, which are their numbers counted from 1. */
struct pprof_tables {
    const struct excerpt *excerpt;
    struct strings strings;
    bool escapes;
    struct strings mappings;
    struct strings functions;
    struct strings locations;
    ARRAY(uint64_t) limits; /* by mapping */
    uint32_t program;       /* the id of the first mapping that is one; or 0 */
    bool *has_module;       /* by name */
    struct stack_end *ends; /* by stack */
    struct buffer location;
    struct buffer part;
    struct buffer text;
};

void pprof_tables_init(struct pprof_tables *tables, const struct excerpt *excerpt);
void pprof_tables_free(struct pprof_tables *tables);

static inline uint32_t pprof_string(struct pprof_tables *tables, struct span text)
{
    return strings_intern(&tables->strings, text);
}

/* Appends the ids of a stack's locations, from the leaf. This may read debug information. */
void pprof_append_stack(struct pprof_tables *tables, struct buffer *out, uint32_t stack);

/* Whether a frame so far lies in a module of this name. */
bool pprof_has_module(const struct pprof_tables *tables, const struct module *module);

/* Call once all strings are there. Returns whether they will be written with escapes. */
bool pprof_tables_choose_escapes(struct pprof_tables *tables);

void pprof_tables_write(struct pprof_tables *tables, struct sink *sink);

#endif
