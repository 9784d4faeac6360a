#include "symbols/dso.h"

bool dso_update_jit(struct dso *dso)
{
    bool grown = jit_map_update(&dso->jit, dso->mapped.pid, dso->origin);
    dso->state = grown ? MODULE_FOUND : dso->state;
    return grown;
}

void dso_seek(struct dso *dso)
{
    const struct origin *origin = dso->origin;
    struct elf_file file = {0};
    dso->state = MODULE_MISSING;
    if (dso->kind == DSO_FILE)
        dso->state = locate_program(&file, &dso->mapped, origin);
    else if (dso->kind == DSO_VDSO || dso->kind == DSO_VDSO_32)
        dso->state = locate_vdso(&file, dso->mapped.id, dso->kind == DSO_VDSO, origin);
    else if (dso->kind == DSO_JIT)
        dso_update_jit(dso);
    if (file.elf)
        binary_init(&dso->binary, file, dso->mapped.path, origin);
}

bool dso_refresh(struct dso *dso)
{
    if (!binary_has_changed(&dso->binary))
        return false;
    /* Not even under --symfs is its successor taken on trust. */
    if (!dso->mapped.id.size)
        dso->mapped.id = dso->binary.file.id;
    dso->mapped.was_replaced = !dso->mapped.id.size && elf_file_has_changed(&dso->binary.file);
    binary_free(&dso->binary);
    dso->binary = (struct binary){0};
    dso_seek(dso);
    dso->state = dso->state == MODULE_FOUND ? MODULE_FOUND : MODULE_DIFFERENT;
    return true;
}

const char *dso_symbol(struct dso *dso, uint64_t place, bool *is_stub)
{
    struct binary *binary = dso_binary(dso);
    const struct symbol *symbol = NULL;
    *is_stub = false;
    switch (dso->kind) {
    case DSO_JIT:
        return jit_map_find(&dso->jit, place);
    case DSO_BPF:
        return dso->mapped.path;
    case DSO_KERNEL:
    case DSO_KERNEL_MODULE:
        symbol = kernel_symbol(dso->kernel, dso_kernel_module(dso), place);
        dso->state = (dso->kind == DSO_KERNEL ? dso->kernel->core : dso->kernel->modules).state;
        break;
    default:
        symbol = binary_symbol(binary, place);
    }
    *is_stub = symbol && (symbol->flags & SYMBOL_STUB);
    return symbol && *symbol->name ? symbol->name : NULL;
}

void dso_free(struct dso *dso)
{
    binary_free(&dso->binary);
    jit_map_free(&dso->jit);
}
