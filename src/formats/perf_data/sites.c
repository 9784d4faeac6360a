#include "formats/perf_data/sites.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/system/file.h"
#include "formats/perf_data/dsos.h"
#include "symbols/demangle.h"

enum {
    FLAG_BITS = 3,
    FIRST_CAPACITY = 4096,
};

void sites_init(struct sites *sites, struct reader_context *context, bool is_live)
{
    *sites = (struct sites){
        .namer = {.context = context, .addrs = context->options->naming.addrs},
        .is_live = is_live,
        .slots = allocate(FIRST_CAPACITY, sizeof *sites->slots),
        .capacity = FIRST_CAPACITY,
    };
}

void sites_free(struct sites *sites)
{
    free(sites->slots);
    ARRAY_FREE(sites->frames);
    ARRAY_FREE(sites->nameless);
    ARRAY_FREE(sites->inlined);
    ARRAY_FREE(sites->modules);
    buffer_free(&sites->symbol);
    buffer_free(&sites->namer.scratch);
}

void sites_forget(struct sites *sites)
{
    memset(sites->slots, 0, sites->capacity * sizeof *sites->slots);
    sites->count = sites->frames.count = sites->nameless.count = sites->modules.count = 0;
    sites->unmapped_frame = 0;
}

/* The table */

static struct site *slot_for(const struct sites *sites, uint64_t place, uint32_t key)
{
    for (size_t at = hash_pair(place, key);; at++) {
        struct site *slot = &sites->slots[at & (sites->capacity - 1)];
        if ((slot->key == key && slot->place == place) || slot->key == 0)
            return slot;
    }
}

static void remember(struct sites *sites, struct site site)
{
    *slot_for(sites, site.place, site.key) = site;
    if (++sites->count * 2 <= sites->capacity)
        return;
    struct site *old = sites->slots;
    sites->slots = allocate(sites->capacity * 2, sizeof *old);
    sites->capacity *= 2;
    for (size_t i = 0; i < sites->capacity / 2; i++) {
        if (old[i].key)
            *slot_for(sites, old[i].place, old[i].key) = old[i];
    }
    free(old);
}

/* Naming */

static struct span module_of(const struct dso *dso)
{
    struct span path = span_of(dso ? dso->mapped.path : NULL);
    span_drop_suffix(&path, " (deleted)");
    return dso && dso->kind == DSO_BPF ? SPAN("[bpf]") : path;
}

/*
 * The last instruction of a function may be a call that never returns, so a return address is
 * looked up one byte earlier. That is wrong for the other things that a chain may hold.
 */
static bool follows_call(struct dso *dso, uint64_t place)
{
    if (dso_has_offsets(dso)) {
        struct binary *binary = dso_binary(dso);
        const struct symbol *next = binary_symbol(binary, place);
        if (next == binary_symbol(binary, place - 1))
            return true; /* the name is the same, so the code need not be paged in */
        /* Assembly code runs on into a label, which is then no other function. */
        return !(next && next->flags & SYMBOL_UNSIZED) && binary_follows_call(binary, place);
    }
    if (dso->kind != DSO_KERNEL && dso->kind != DSO_KERNEL_MODULE)
        return false;
    const struct symbol *symbol = kernel_symbol(dso->kernel, dso_kernel_module(dso), place);
    const struct symbol *before = kernel_symbol(dso->kernel, dso_kernel_module(dso), place - 1);
    struct span padding = span_of(before ? before->name : NULL); /* that precedes a function */
    return symbol && !span_starts(span_of(symbol->name), "ret_from_") &&
           !span_starts(padding, "__cfi_") && !span_starts(padding, "__pfx_");
}

/* Its index among the profile's modules. Only after its symbols have been sought. */
static uint32_t note_module(struct sites *sites, const struct dso *dso)
{
    while (sites->modules.count <= dso->index)
        ARRAY_PUSH(sites->modules, 0);
    if (sites->modules.items[dso->index])
        return sites->modules.items[dso->index] - 1;

    const struct elf_file *file = &dso->binary.file;
    struct buffer path = {0};
    struct buffer id = {0};
    buffer_append(&path, module_of(dso));
    build_id_append(&id, dso->mapped.id.size ? dso->mapped.id : file->id, false);
    uint32_t index = reader_module(sites->namer.context,
                                   (struct module){.path = buffer_string(&path),
                                                   .build_id = buffer_string(&id),
                                                   .state = dso->state,
                                                   .is_executable = dso->is_executable,
                                                   .is_go = elf_file_is_go(file),
                                                   .inode = file->status.st_ino,
                                                   .modified = nanoseconds_of(file->status.st_mtim),
                                                   .is_undated = file->is_undated});
    buffer_free(&path);
    buffer_free(&id);
    sites->modules.items[dso->index] = index + 1;
    return index;
}

/* Lines are looked up only when they are asked for, so a location is an address and a depth. */
static void locate(struct sites *sites, struct site *site, struct location location)
{
    struct locations *locations = &sites->namer.context->builder->profile.locations;
    site->is_located = true;
    site->location = (uint32_t)locations->list.count + 1;
    for (; location.depth < site->count; location.depth++)
        locations_append(locations, location);
}

/* Appends the frames of a function, or of its lack, innermost first. */
static void add_function(struct sites *sites, struct dso *dso, uint64_t within, uint64_t place,
                         unsigned flags)
{
    bool is_stub = false;
    const char *symbol = dso ? dso_symbol(dso, within, &is_stub) : NULL;
    sites->symbol.length = 0;
    if (symbol && dso->kind == DSO_JIT)
        buffer_add(&sites->symbol, symbol);
    else if (symbol)
        demangle_append(&sites->symbol, symbol);
    buffer_add(&sites->symbol, symbol && is_stub ? "@plt" : "");

    struct perf_frame line = {.symbol = buffer_span(&sites->symbol), .module = module_of(dso)};
    char address[sizeof "ffffffffffffffff"];
    if (!symbol && sites->namer.addrs)
        line.address =
            (struct span){address, (size_t)snprintf(address, sizeof address, "%" PRIx64, place)};
    else if (!symbol && dso && sites->namer.context->options->naming.unknown == UNKNOWN_BY_FUNCTION)
        line.function_start = binary_function_start(dso_binary(dso), within);
    perf_name_frames(&sites->namer, &line, flags & SITE_JAVA, &sites->frames);
}

/* Gives it a frame of its own, which can be renamed. */
static void await_name(struct sites *sites, struct dso *dso, uint64_t place, unsigned flags)
{
    struct frames *frames = &sites->namer.context->builder->profile.frames;
    uint32_t *frame = &ARRAY_LAST(sites->frames);
    if (frames_at(frames, *frame)->kind != KIND_UNKNOWN)
        return;
    *frame = frames_add_copy(frames, *frame);
    ARRAY_PUSH(sites->nameless, (struct nameless_site){dso, place, *frame, flags & SITE_JAVA});
}

static void reverse(uint32_t *items, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        uint32_t item = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = item;
    }
}

/* Appends its frames, the outermost first. Returns the place that they are of. */
static uint64_t add_frames(struct sites *sites, struct dso *dso, uint64_t place, unsigned flags)
{
    size_t first = sites->frames.count;
    uint64_t within = flags & SITE_RETURN && dso && follows_call(dso, place) ? place - 1 : place;
    add_function(sites, dso, within, place, flags);
    if (dso && dso->kind == DSO_JIT && sites->is_live)
        await_name(sites, dso, place, flags);
    reverse(sites->frames.items + first, sites->frames.count - first);

    sites->inlined.count = 0;
    if (dso && flags & SITE_INLINES)
        binary_inlines(dso_binary(dso), within, &sites->inlined);
    for (size_t i = 0; i < sites->inlined.count; i++)
        ARRAY_PUSH(sites->frames,
                   perf_name_inlined(&sites->namer, sites->inlined.items[i], module_of(dso)));
    return within;
}

static struct site name_site(struct sites *sites, struct dso *dso, uint64_t place, unsigned flags)
{
    size_t first = sites->frames.count;
    uint64_t within = 0;
    do {
        sites->frames.count = first;
        within = add_frames(sites, dso, place, flags);
    } while (dso && dso_refresh(dso));

    bool is_stub = false;
    struct site site = {
        .place = place,
        .frame = (uint32_t)first,
        .count = (uint16_t)MIN(sites->frames.count - first, UINT16_MAX),
        .is_ambiguous = within != place && !dso_has_offsets(dso) &&
                        dso_symbol(dso, within, &is_stub) != dso_symbol(dso, place, &is_stub),
        .is_fragment = dso && flags & SITE_INLINES &&
                       span_contains(span_of(dso_symbol(dso, within, &is_stub)), ".part."),
    };
    uint32_t module =
        dso && dso->kind != DSO_JIT && dso->kind != DSO_BPF ? note_module(sites, dso) : NO_ID;
    if (module != NO_ID && dso_has_offsets(dso) && reader_keeps_lines(sites->namer.context))
        locate(sites, &site, (struct location){.address = within, .module = module, .file = NO_ID});
    if (dso && sites->namer.context->saved)
        dso_keep_in_cache(dso, sites->namer.context);
    if (site.count == 1)
        site.frame = sites->frames.items[--sites->frames.count];
    return site;
}

/* Whether a JIT map has said nothing new of a site since it was named. */
static bool is_current(struct site *site, const struct dso *dso)
{
    const struct symbol_table *table = &dso->jit.table;
    if (dso->kind != DSO_JIT || site->names_known == table->symbols.count)
        return true;
    const struct symbol *symbol = symbol_table_find(table, site->place, symbol_is_newer);
    if (symbol && symbol->order >= site->names_known)
        return false;
    site->names_known = (uint32_t)table->symbols.count;
    return true;
}

struct site sites_find(struct sites *sites, const struct mapping *mapping, uint64_t address,
                       unsigned flags)
{
    if (!mapping) {
        /* Junk has too many addresses to remember. */
        if (!sites->unmapped_frame || sites->namer.addrs)
            sites->unmapped_frame = name_site(sites, NULL, address, 0).frame;
        return (struct site){.frame = sites->unmapped_frame, .count = 1};
    }
    uint64_t place = address + mapping->bias;
    uint32_t key = (mapping->dso->index << FLAG_BITS | flags) + 1;
    struct site *known = slot_for(sites, place, key);
    if (known->key && (!sites->is_live || is_current(known, mapping->dso)))
        return *known;

    struct site site = name_site(sites, mapping->dso, place, flags);
    site.key = key;
    if (mapping->dso->kind == DSO_JIT)
        site.names_known = (uint32_t)mapping->dso->jit.table.symbols.count;
    sites->count -= known->key != 0;
    remember(sites, site);
    return site;
}

void sites_update_jit(struct sites *sites, struct dso *dso)
{
    if (!dso_update_jit(dso))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < sites->nameless.count; i++) {
        struct nameless_site site = sites->nameless.items[i];
        if (site.dso != dso || !jit_map_find(&dso->jit, site.place)) {
            sites->nameless.items[kept++] = site;
            continue;
        }
        size_t first = sites->frames.count;
        add_function(sites, dso, site.place, site.place, site.java ? SITE_JAVA : 0);
        builder_rename_frame(sites->namer.context->builder, site.frame, ARRAY_LAST(sites->frames));
        sites->frames.count = first;
    }
    sites->nameless.count = kept;
}
