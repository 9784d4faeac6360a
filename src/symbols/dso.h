/* Something that code is mapped from: a file, the vdso, JIT code, or a part of the kernel. */
#ifndef NCFLAME_SYMBOLS_DSO_H
#define NCFLAME_SYMBOLS_DSO_H

#include "symbols/binary.h"
#include "symbols/jit_map.h"
#include "symbols/kernel.h"
#include "symbols/locate.h"

enum dso_kind {
    DSO_FILE,
    DSO_VDSO,
    DSO_VDSO_32,
    DSO_JIT,
    DSO_KERNEL,
    DSO_KERNEL_MODULE,
    DSO_BPF, /* one function, which has its name */
    DSO_NAMELESS,
};

/* A place in one is an offset in a file or the vdso, and for the others an address. */
struct dso {
    enum dso_kind kind;
    uint32_t index; /* its owner's */
    struct mapped_file mapped;
    const struct origin *origin;
    struct kernel *kernel; /* of the recording */
    int64_t replaced_at;   /* on the recording's clock; earlier mappings are of another file */
    enum module_state state;
    bool is_cached;     /* or that has been tried */
    bool is_executable; /* see struct module */
    struct binary binary;
    struct jit_map jit;
};

static inline bool dso_has_offsets(const struct dso *dso)
{
    return dso->kind <= DSO_VDSO_32;
}

/* Looks for its file or map. */
void dso_seek(struct dso *dso);

/* An empty binary if it has none. */
static inline struct binary *dso_binary(struct dso *dso)
{
    if (dso->state == MODULE_UNSOUGHT)
        dso_seek(dso);
    return &dso->binary;
}

/* Looks for its file again if that has been overwritten. Returns whether it was. */
bool dso_refresh(struct dso *dso);

/* Reads what a JIT map has gained. Returns whether that was anything. */
bool dso_update_jit(struct dso *dso);

/* The name of the function at a place, as its file spells it; or NULL. Sets whether it is a stub.
 */
const char *dso_symbol(struct dso *dso, uint64_t place, bool *is_stub);

/* The module's name for kernel_symbol(). */
static inline const char *dso_kernel_module(const struct dso *dso)
{
    return dso->kind == DSO_KERNEL_MODULE ? dso->mapped.path : NULL;
}

void dso_free(struct dso *dso);

#endif
