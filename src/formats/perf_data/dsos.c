#include "formats/perf_data/dsos.h"

#include <errno.h>
#include <inttypes.h>

#include "base/number.h"

void dsos_init(struct dsos *dsos, const struct reader_context *context)
{
    *dsos = (struct dsos){.origin = {.options = context->options->symbols,
                                     .ended = context->modified,
                                     .copies = context->copies},
                          .kernel = {.origin = &dsos->origin}};
}

/* Each is followed by its path. */
static struct dso *make_dso(struct dsos *dsos, enum dso_kind kind, struct span path,
                            struct mapped_file mapped)
{
    struct dso *dso = allocate(1, sizeof *dso + path.length + 1);
    mapped.path = path.length ? memcpy(dso + 1, path.data, path.length) : "";
    *dso = (struct dso){.kind = kind,
                        .index = (uint32_t)dsos->list.count,
                        .mapped = mapped,
                        .origin = &dsos->origin,
                        .kernel = &dsos->kernel};
    return dso;
}

void dsos_keep_only(struct dsos *dsos, const bool *is_kept)
{
    struct strings keys = {0};
    dsos->kept = 0;
    for (uint32_t i = 0; i < dsos->list.count; i++) {
        struct dso *dso = dsos->list.items[i];
        if (is_kept[i]) {
            dso->index = strings_intern(&keys, strings_text(&dsos->keys, i));
            dsos->list.items[dsos->kept++] = dso;
        } else {
            dso_free(dso);
            free(dso);
        }
    }
    dsos->list.count = dsos->kept;
    strings_free(&dsos->keys);
    dsos->keys = keys;
}

void dsos_free(struct dsos *dsos)
{
    for (size_t i = 0; i < dsos->list.count; i++) {
        dso_free(dsos->list.items[i]);
        free(dsos->list.items[i]);
    }
    kernel_free(&dsos->kernel);
    ARRAY_FREE(dsos->list);
    ARRAY_FREE(dsos->ids);
    strings_free(&dsos->keys);
    strings_free(&dsos->paths);
}

static uint32_t add_path(struct dsos *dsos, struct span path)
{
    uint32_t id = strings_intern(&dsos->paths, path);
    if (id == dsos->ids.count)
        ARRAY_PUSH(dsos->ids, (struct build_id){0});
    return id;
}

static bool is_kernel_image(struct span path)
{
    return span_starts(path, "[kernel.") || span_contains(span_basename(path), "vmlinux");
}

void dsos_read_build_id(struct dsos *dsos, struct perf_record_header header, struct wire body)
{
    wire_u32(&body);
    struct span bytes = wire_text(&body, BUILD_ID_MAX);
    uint8_t size = wire_byte(&body);
    wire_text(&body, 3);
    struct span path = wire_string(&body, wire_left(&body));
    struct build_id id =
        build_id_from(header.misc & MISC_BUILD_ID_HAS_SIZE ? span_head(bytes, size) : bytes);
    unsigned mode = header.misc & MISC_MODE;
    if (!wire_ok(&body) || mode >= MODE_HYPERVISOR)
        return;
    if (mode == MODE_KERNEL && is_kernel_image(path))
        dsos->origin.kernel = id;
    uint32_t index = add_path(dsos, path);
    dsos->ids.items[index] = id;
}

static struct dso *add_dso(struct dsos *dsos, enum dso_kind kind, struct span path,
                           struct mapped_file mapped)
{
    uint32_t path_id = strings_find(&dsos->paths, path);
    if (!mapped.id.size && !mapped.was_replaced && path_id != NO_ID)
        mapped.id = dsos->ids.items[path_id];
    struct buffer key = {0};
    buffer_printf(&key, "%d %" PRIu64 " %" PRIu64 " %" PRId64 " %d ", kind, mapped.inode,
                  mapped.generation, mapped.modified, mapped.was_replaced);
    build_id_append(&key, mapped.id, false);
    buffer_add(&key, " ");
    buffer_append(&key, path);
    uint32_t index = strings_intern(&dsos->keys, buffer_span(&key));
    buffer_free(&key);
    if (index == dsos->list.count) {
        struct dso *added = make_dso(dsos, kind, path, mapped);
        ARRAY_PUSH(dsos->list, added);
    }
    struct dso *dso = dsos->list.items[index];
    dso->mapped.pid = mapped.pid; /* the newest is the likeliest to be alive */
    return dso;
}

/* perf and kallsyms call the module in ".../snd-pcm.ko.xz" "[snd_pcm]". */
static struct dso *add_kernel_module(struct dsos *dsos, struct span path)
{
    struct buffer name = {0};
    struct span file = span_basename(path);
    if (span_starts(path, "["))
        buffer_append(&name, path);
    else
        buffer_printf(&name, "[%.*s]", SPAN_ARGS(span_head(file, span_find(file, ".ko"))));
    buffer_replace(&name, '-', '_');
    struct dso *dso = add_dso(dsos, DSO_KERNEL_MODULE, buffer_span(&name), (struct mapped_file){0});
    buffer_free(&name);
    return dso;
}

/* The mapping's name ends with that of a symbol, whose address it has as its offset. */
static struct dso *add_kernel(struct dsos *dsos, const struct perf_mapping *mapping)
{
    struct kernel *kernel = &dsos->kernel;
    struct span landmark = mapping->path;
    if (span_drop_prefix(&landmark, KERNEL_NAME) && landmark.length < sizeof kernel->landmark) {
        memset(kernel->landmark, 0, sizeof kernel->landmark);
        memcpy(kernel->landmark, landmark.data, landmark.length);
        kernel->landmark_address = landmark.length ? mapping->offset : 0;
        kernel->end = mapping->start + mapping->size;
    }
    if (mapping->id.size)
        dsos->origin.kernel = mapping->id;
    return add_dso(dsos, DSO_KERNEL, SPAN(KERNEL_NAME), (struct mapped_file){0});
}

static bool is_anonymous(struct span path)
{
    static const char *const prefixes[] = {
        "//anon",     "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:doublemapper",
        "/memfd:jit", "[anon",     "[heap]",         "[stack"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (span_starts(path, prefixes[i]))
            return true;
    }
    return false;
}

bool is_file_mapping(struct span path)
{
    return span_starts(path, "/") && !is_anonymous(path);
}

static struct dso *add_jit(struct dsos *dsos, int32_t pid)
{
    struct buffer path = {0};
    buffer_printf(&path, "/tmp/perf-%" PRId32 ".map", pid);
    struct dso *dso = add_dso(dsos, DSO_JIT, buffer_span(&path), (struct mapped_file){.pid = pid});
    buffer_free(&path);
    return dso;
}

/* An inode does not tell a file from what is copied over it, nor does an id that perf read late. */
static struct dso *add_file(struct dsos *dsos, const struct perf_mapping *mapping,
                            struct mapped_file mapped)
{
    const struct origin *origin = &dsos->origin;
    size_t known = dsos->list.count;
    struct dso *dso = add_dso(dsos, DSO_FILE, mapping->path, mapped);
    bool has_timely_id = mapped.id.size || (dso->mapped.id.size && !dsos->ids_are_late);
    if (has_timely_id || !mapped.inode || mapping->is_injected || origin->options.symfs)
        return dso;
    if (!origin->ended)
        mapped.modified = mapped_file_modified(&dso->mapped);
    else if (dsos->list.count > known && origin_may_be_here(origin))
        dso->replaced_at = replacement_time(&dso->mapped, origin, dsos->times);
    mapped.was_replaced = (int64_t)MIN(mapping->time, LATEST_TIME) < dso->replaced_at;
    return mapped.modified || mapped.was_replaced ? add_dso(dsos, DSO_FILE, mapping->path, mapped)
                                                  : dso;
}

struct dso *dsos_of_mapping(struct dsos *dsos, const struct perf_mapping *mapping)
{
    struct span path = mapping->path;
    struct mapped_file mapped = {.id = mapping->id,
                                 .inode = mapping->inode,
                                 .generation = mapping->generation,
                                 .pid = mapping->pid};
    if (mapping->in_kernel)
        return is_kernel_image(path) || !(span_starts(path, "/") || span_starts(path, "["))
                   ? add_kernel(dsos, mapping)
                   : add_kernel_module(dsos, path);
    if (is_anonymous(path))
        return add_jit(dsos, mapping->pid);
    if (span_is(path, "[vdso]"))
        return add_dso(dsos, mapping->start > UINT32_MAX ? DSO_VDSO : DSO_VDSO_32, path, mapped);
    return is_file_mapping(path) ? add_file(dsos, mapping, mapped)
                                 : add_dso(dsos, DSO_NAMELESS, path, mapped);
}

struct dso *dsos_of_bpf_function(struct dsos *dsos, struct span name)
{
    return add_dso(dsos, DSO_BPF, name, (struct mapped_file){0});
}

static void warn_of_changes(struct reader_context *context, const char *first, uint64_t count)
{
    if (count == 1)
        reader_warn(context, "%s is not the file that was recorded, so its functions are unknown",
                    first);
    else if (count > 1)
        reader_warn(
            context,
            "%s and %s are not the files that were recorded, so their functions are unknown", first,
            format_counted(count - 1, "other").text);
}

void dsos_warn_of_changes(const struct dsos *dsos, struct reader_context *context)
{
    const char *first_changed = NULL;
    uint64_t changed = 0;
    for (size_t i = 0; i < dsos->list.count; i++) {
        const struct dso *dso = dsos->list.items[i];
        if (dso->kind != DSO_KERNEL && dso->kind != DSO_KERNEL_MODULE &&
            (dso->state == MODULE_DIFFERENT || dso->state == MODULE_DOUBTFUL) && changed++ == 0)
            first_changed = dso->mapped.path;
        const struct debug_info *info = &dso->binary.info;
        if (info->missing.length)
            reader_warn(context, "%s lacks %s, as %.*s is missing or of another build",
                        dso->mapped.path, info->dwarf ? "inlined calls" : "lines and inlined calls",
                        SPAN_ARGS(buffer_span(&info->missing)));
    }
    if (dsos->kernel.core.state == MODULE_DIFFERENT)
        reader_warn(context, "%s is of another build of the kernel, so its names are not used",
                    dsos->origin.options.kallsyms);
    warn_of_changes(context, first_changed, changed);
}

static void warn_of_cache(struct reader_context *context)
{
    reader_warn(context,
                "cannot keep its programs in ~/.debug (%s), so it loses their names if they change",
                strerror(errno));
}

void dso_keep_in_cache(struct dso *dso, struct reader_context *context)
{
    if (dso->is_cached || !dso->binary.file.elf)
        return;
    dso->is_cached = true;
    const char *entry = dso->kind == DSO_VDSO ? "vdso" : "elf";
    bool kept = false;
    do {
        struct build_id id =
            dso->mapped.id.size ? dso->mapped.id : elf_file_identity(&dso->binary.file);
        kept = binary_add_to_cache(&dso->binary, id, entry);
    } while (!kept && dso_refresh(dso) && dso->binary.file.elf);
    if (!kept)
        warn_of_cache(context);
}

void dsos_keep_kernel_in_cache(const struct dsos *dsos, struct reader_context *context)
{
    if (!kernel_add_to_cache(&dsos->kernel))
        warn_of_cache(context);
}
