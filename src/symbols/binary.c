#include "symbols/binary.h"

#include "symbols/build_cache.h"
#include "symbols/locate.h"
#include "symbols/unwinding/instructions.h"

void binary_init(struct binary *binary, struct elf_file file, const char *path,
                 const struct origin *origin)
{
    *binary = (struct binary){
        .file = file, .path = path, .origin = origin, .cfi = dwarf_getcfi_elf(file.elf)};
    cfi_hide_signing(&binary->eh_frame, &file, true);
}

void binary_free(struct binary *binary)
{
    for (size_t i = 0; i < binary->rules.count; i++)
        free(binary->rules.items[i]);
    ARRAY_FREE(binary->rules);
    id_map_free(&binary->rule_at);
    go_table_free(&binary->go);
    dwarf_cfi_end(binary->cfi);
    symbol_table_free(&binary->functions);
    symbol_table_free(&binary->symbols);
    symbol_table_free(&binary->stubs);
    inlines_free(&binary->inlines);
    debug_info_close(&binary->info);
    elf_file_close(&binary->debug);
    elf_file_close(&binary->file);
    buffer_free(&binary->eh_frame);
    buffer_free(&binary->debug_frame);
}

bool binary_has_changed(const struct binary *binary)
{
    return elf_file_has_changed(&binary->file) || elf_file_has_changed(&binary->debug) ||
           elf_file_has_changed(&binary->info.supplement);
}

/* The way into every lookup, so that no library is given bytes that differ from those it parsed. */
static bool address_of(const struct binary *binary, uint64_t offset, uint64_t *address)
{
    return !binary_has_changed(binary) && elf_file_address(&binary->file, offset, address);
}

static void read_symbols(struct binary *binary)
{
    if (binary->has_symbols)
        return;
    binary->has_symbols = true;
    bool separate = !debug_section_exists(&binary->file, ".debug_info") &&
                    locate_debug_file(&binary->debug, &binary->file, binary->path, binary->origin);
    bool complete = (separate && elf_symbols_add(&binary->symbols, &binary->debug)) ||
                    elf_symbols_add(&binary->symbols, &binary->file);
    if (!complete && !separate && elf_file_open_embedded(&binary->debug, &binary->file))
        elf_symbols_add(&binary->symbols, &binary->debug);
    if (!complete)
        go_table_add_symbols(binary_go(binary), &binary->symbols);
    symbol_table_sort(&binary->symbols, SYMBOL_UNSIZED);
    elf_symbols_add_stubs(&binary->stubs, &binary->symbols, &binary->file);
}

const struct symbol *binary_symbol(struct binary *binary, uint64_t offset)
{
    uint64_t address = 0;
    if (!address_of(binary, offset, &address))
        return NULL;
    read_symbols(binary);
    const struct symbol *stub = symbol_table_find(&binary->stubs, address, symbol_is_newer);
    return stub ? stub : elf_symbols_find(&binary->symbols, address);
}

static const struct elf_file *file_with_dwarf(const struct binary *binary)
{
    return debug_section_exists(&binary->debug, ".debug_info") ? &binary->debug : &binary->file;
}

static Dwarf *read_dwarf(struct binary *binary)
{
    if (binary->has_dwarf)
        return binary->info.dwarf;
    binary->has_dwarf = true;
    read_symbols(binary);
    const struct elf_file *file = file_with_dwarf(binary);
    debug_info_open(&binary->info, file, binary->path, binary->origin);
    cfi_hide_signing(&binary->debug_frame, file, false);
    binary->inlines.info = &binary->info;
    return binary->info.dwarf;
}

void binary_inlines(struct binary *binary, uint64_t offset, struct name_list *out)
{
    uint64_t address = 0;
    if (go_table_inlines(binary_go(binary), offset, out))
        return;
    if (address_of(binary, offset, &address) && read_dwarf(binary))
        inlines_find(&binary->inlines, address, out);
}

uint32_t binary_line(struct binary *binary, uint64_t offset, uint32_t depth, struct buffer *path)
{
    uint64_t address = 0;
    uint32_t line = 0;
    if (go_table_line(binary_go(binary), offset, depth, path, &line))
        return line;
    bool described = address_of(binary, offset, &address) && read_dwarf(binary);
    return described ? inlines_find_line(&binary->inlines, address, depth, path) : 0;
}

/* libdw inflates sections in place, and passes over those that it cannot. */
bool binary_cannot_inflate(struct binary *binary)
{
    GElf_Shdr header;
    read_dwarf(binary);
    return elf_file_section(file_with_dwarf(binary), ".debug_info", &header) &&
           (header.sh_flags & SHF_COMPRESSED);
}

const struct symbol *binary_described_function(struct binary *binary, uint64_t offset)
{
    uint64_t address = 0;
    if (!address_of(binary, offset, &address))
        return NULL;
    if (!binary->has_functions) {
        cfi_add_functions(&binary->functions, &binary->file);
        symbol_table_sort(&binary->functions, 0);
        binary->has_functions = true;
    }
    return symbol_table_find(&binary->functions, address, symbol_is_newer);
}

uint64_t binary_function_start(struct binary *binary, uint64_t offset)
{
    const struct symbol *function = binary_described_function(binary, offset);
    return function ? function->start : 0;
}

static struct unwind_rule *find_rule(struct binary *binary, uint64_t offset)
{
    const struct processor *processor = processor_of(binary->file.machine);
    uint64_t address = 0;
    if (!processor || !address_of(binary, offset, &address))
        return NULL;
    struct unwind_rule *rule = cfi_rule(binary->cfi, address, processor);
    if (rule)
        return rule;
    read_symbols(binary);
    bool has_table = debug_section_exists(&binary->file, ".debug_frame") ||
                     debug_section_exists(&binary->debug, ".debug_frame");
    return has_table ? cfi_rule(dwarf_getcfi(read_dwarf(binary)), address, processor) : NULL;
}

const struct unwind_rule *binary_rule(struct binary *binary, uint64_t offset)
{
    if (!binary->file.elf)
        return NULL;
    uint32_t index = id_map_get(&binary->rule_at, 0, offset);
    if (index == NO_ID) {
        index = (uint32_t)binary->rules.count;
        id_map_set(&binary->rule_at, 0, offset, index);
        ARRAY_PUSH(binary->rules, find_rule(binary, offset));
    }
    return binary->rules.items[index];
}

bool binary_follows_call(const struct binary *binary, uint64_t offset)
{
    return binary->file.elf &&
           (!processor_of(binary->file.machine) ||
            instruction_call_before(&binary->file, offset).kind != INSTRUCTION_OTHER);
}

bool binary_add_to_cache(const struct binary *binary, struct build_id id, const char *entry)
{
    struct span path = span_of(binary->path);
    bool own_debug_file = binary->debug.path.length && binary->debug.id.size &&
                          !span_contains(buffer_span(&binary->debug.path), "/usr/lib/debug/");
    return build_cache_add_file(path, id, entry, &binary->file) &&
           (!own_debug_file || build_cache_add_file(path, id, "debug", &binary->debug));
}
