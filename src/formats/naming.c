#include "formats/naming.h"

#include "model/symbol.h"

static const char *mark_for(const struct naming *naming, struct span name, struct span module,
                            enum frame_kind kind)
{
    if (!(naming->kernel || naming->jit) || symbol_mark(name))
        return "";
    /* These two kinds do not tell where the code lies. */
    if (kind == KIND_UNKNOWN || kind == KIND_INLINED)
        kind = frame_kind_of_module(module);
    if (naming->kernel && kind == KIND_KERNEL)
        return "_[k]";
    return naming->jit && kind == KIND_JIT ? "_[j]" : "";
}

struct span naming_function(const struct naming *naming, struct span name, struct span module,
                            enum frame_kind kind, struct buffer *scratch)
{
    const char *mark = mark_for(naming, name, module, kind);
    if (!*mark && span_find_byte(name, ';') == NOT_FOUND && span_find_byte(name, '\n') == NOT_FOUND)
        return name;
    buffer_set(scratch, name);
    buffer_replace(scratch, ';', ':');
    buffer_replace(scratch, '\n', ' ');
    buffer_add(scratch, mark);
    return buffer_span(scratch);
}

void naming_append_ids(const struct naming *naming, struct buffer *name, int64_t pid, int64_t tid)
{
    if (naming->pid || naming->tid)
        thread_append_id(name, '-', pid);
    if (naming->tid)
        thread_append_id(name, '/', tid);
}
