#include "symbols/elf_symbols.h"

#include <limits.h>

#include "base/id_map.h"
#include "symbols/demangle.h"

static bool may_be_code(const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    int visibility = GELF_ST_VISIBILITY(symbol->st_other);
    bool label = type == STT_NOTYPE && visibility != STV_HIDDEN && visibility != STV_INTERNAL;
    return (label || type == STT_FUNC || type == STT_GNU_IFUNC) && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_shndx < SHN_LORESERVE;
}

/* ARM's "$x" and "$d.1" tell code from data, and name nothing. */
static bool is_mapping_symbol(const char *name)
{
    return name[0] == '$' && name[1] && (name[2] == '\0' || name[2] == '.');
}

static void add_symbol(struct symbol_table *table, const struct elf_file *file,
                       const GElf_Sym *symbol, size_t names)
{
    GElf_Shdr section;
    if (!may_be_code(symbol) || !gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &section) ||
        !(section.sh_flags & SHF_EXECINSTR))
        return;
    const char *name = elf_strptr(file->elf, names, symbol->st_name);
    if (!name || !*name || is_mapping_symbol(name))
        return;

    uint64_t thumb_bit = file->machine == EM_ARM;
    uint64_t start = symbol->st_value & ~thumb_bit;
    uint32_t flags = symbol->st_size ? 0 : SYMBOL_UNSIZED;
    flags |= GELF_ST_BIND(symbol->st_info) == STB_GLOBAL ? SYMBOL_GLOBAL : 0;
    flags |= GELF_ST_BIND(symbol->st_info) == STB_WEAK ? SYMBOL_WEAK : 0;
    uint64_t end = symbol->st_size ? start + symbol->st_size : section.sh_addr + section.sh_size;
    symbol_table_add(table, start, end, name, flags);
}

static bool add_section(struct symbol_table *table, const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, name, &header), NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
        add_symbol(table, file, &symbol, header.sh_link);
    return data != NULL;
}

bool elf_symbols_add(struct symbol_table *table, const struct elf_file *file)
{
    bool complete = add_section(table, file, ".symtab");
    add_section(table, file, ".dynsym");
    return complete;
}

GElf_Sym elf_symbols_export(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, ".dynsym", &header), NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *own = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        if (symbol.st_shndx != SHN_UNDEF && own && strcmp(own, name) == 0)
            return symbol;
    }
    return (GElf_Sym){0};
}

/* Aliases */

static int rank_of(const struct symbol *symbol)
{
    return !(symbol->flags & SYMBOL_WEAK) * 2 + !!(symbol->flags & SYMBOL_GLOBAL);
}

/* Fewer leading underscores are better, and then a longer name. */
static int compare_spellings(const char *a, const char *b)
{
    struct buffer first = {0};
    struct buffer second = {0};
    demangle_append(&first, a);
    demangle_append(&second, b);
    int order = COMPARE(strspn(buffer_string(&second), "_"), strspn(buffer_string(&first), "_"));
    order = order ? order : COMPARE(first.length, second.length);
    buffer_free(&first);
    buffer_free(&second);
    return order;
}

static bool is_better(const struct symbol *a, const struct symbol *b)
{
    /* A label within a function names no function of its own. */
    int order = COMPARE(b->flags & SYMBOL_UNSIZED, a->flags & SYMBOL_UNSIZED);
    order = order ? order : COMPARE(a->start, b->start);
    if (order == 0 && a->flags & SYMBOL_UNSIZED)
        return a->order > b->order; /* perf gives the code to the last of several labels */
    order = order ? order : COMPARE(rank_of(a), rank_of(b));
    order = order ? order : compare_spellings(a->name, b->name);
    return order ? order > 0 : a->order < b->order;
}

const struct symbol *elf_symbols_find(const struct symbol_table *table, uint64_t address)
{
    return symbol_table_find(table, address, is_better);
}

/* The PLT. Linkers order its stubs in several ways, so each is asked which slot it jumps through.
 */

struct slots {
    struct id_map index; /* from a slot's address into `targets` */
    ARRAY(const char *) targets;
};

static const char *target_of(const GElf_Rela *relocation, const struct symbol_table *table,
                             const struct elf_file *file, Elf_Data *symbols, size_t names)
{
    GElf_Sym symbol;
    uint64_t index = GELF_R_SYM(relocation->r_info);
    if (index > 0)
        return index <= INT_MAX && gelf_getsym(symbols, (int)index, &symbol)
                   ? elf_strptr(file->elf, names, symbol.st_name)
                   : NULL;
    /* A function that is chosen at run time is named by the one that chooses. */
    const struct symbol *resolver = elf_symbols_find(table, (uint64_t)relocation->r_addend);
    return resolver ? resolver->name : NULL;
}

static bool fills_slot(const GElf_Rela *relocation, uint16_t machine)
{
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (machine == EM_AARCH64)
        return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_IRELATIVE ||
               type == R_AARCH64_GLOB_DAT;
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_IRELATIVE || type == R_X86_64_GLOB_DAT;
}

static void find_slots(struct slots *slots, const struct symbol_table *table,
                       const struct elf_file *file, const char *section)
{
    GElf_Shdr header = {0};
    Elf_Data *symbols = elf_getdata(elf_file_section(file, ".dynsym", &header), NULL);
    Elf_Data *relocations = elf_getdata(elf_file_section(file, section, NULL), NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        const char *name = fills_slot(&relocation, file->machine)
                               ? target_of(&relocation, table, file, symbols, header.sh_link)
                               : NULL;
        if (name) {
            id_map_set(&slots->index, 0, relocation.r_offset, (uint32_t)slots->targets.count);
            ARRAY_PUSH(slots->targets, name);
        }
    }
}

/* "jmp *slot(%rip)", perhaps after endbr64, mold's "mov $index, %r11d" and bnd. Returns the slot,
 * or 0. */
static uint64_t x86_slot(struct span code, uint64_t address)
{
    struct span rest = code;
    int32_t distance = 0;
    span_drop_prefix(&rest, "\xf3\x0f\x1e\xfa");
    if (span_drop_prefix(&rest, "\x41\xbb"))
        rest = span_from(rest, sizeof(uint32_t));
    span_drop_prefix(&rest, "\xf2");
    if (!span_drop_prefix(&rest, "\xff\x25") || rest.length < sizeof distance)
        return 0;
    memcpy(&distance, rest.data, sizeof distance);
    return address + (code.length - rest.length) + sizeof distance + (uint64_t)distance;
}

/* "adrp x16, page; ldr x17, [x16, offset]". Returns the slot, or 0. */
static uint64_t arm64_slot(struct span code, uint64_t address)
{
    uint32_t words[2] = {0};
    memcpy(words, code.data, MIN(code.length, sizeof words));
    if ((words[0] & 0x9f00001f) != 0x90000010 || (words[1] & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = (words[0] >> 3 & 0x1ffffc) | (words[0] >> 29 & 3);
    pages -= (pages & 0x100000) * 2;
    return ((address >> 12) + pages) * 4096 + (uint64_t)(words[1] >> 10 & 0xfff) * 8;
}

static void add_stubs(struct symbol_table *table, const struct elf_file *file,
                      const struct slots *slots, const char *section)
{
    GElf_Shdr header;
    struct span code = elf_section_bytes(elf_file_section(file, section, &header));
    if (code.length == 0)
        return;
    bool arm = file->machine == EM_AARCH64;
    /* Not every linker gives the size of its stubs. The short ones are a jump and padding. */
    bool is_short = span_starts(code, "\xff\x25") && !span_starts(span_from(code, 6), "\x68") &&
                    (code.length == 8 || span_starts(span_from(code, 8), "\xff\x25"));
    size_t step = header.sh_entsize == 8 || is_short ? 8 : 16;
    step = arm ? 4 : step;
    for (size_t at = 0; at < code.length; at += step) {
        uint64_t address = header.sh_addr + at;
        uint64_t slot = (arm ? arm64_slot : x86_slot)(span_from(code, at), address);
        uint32_t index = id_map_get(&slots->index, 0, slot);
        bool after_bti = arm && at > 0 && span_starts(span_from(code, at - 4), "\x5f\x24\x03\xd5");
        if (index < slots->targets.count)
            symbol_table_add(table, after_bti ? address - 4 : address, address + (arm ? 16 : step),
                             slots->targets.items[index], SYMBOL_STUB);
        else if (!arm)
            symbol_table_add(table, address, address + step, "", SYMBOL_STUB);
    }
}

void elf_symbols_add_stubs(struct symbol_table *stubs, const struct symbol_table *table,
                           const struct elf_file *file)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    if (file->machine != EM_X86_64 && file->machine != EM_AARCH64)
        return;
    struct slots slots = {0};
    find_slots(&slots, table, file, ".rela.plt");
    if (elf_file_section(file, ".plt.got", NULL))
        find_slots(&slots, table, file, ".rela.dyn");
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        add_stubs(stubs, file, &slots, sections[i]);
    symbol_table_sort(stubs, 0);
    id_map_free(&slots.index);
    ARRAY_FREE(slots.targets);
}
