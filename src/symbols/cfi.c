#include "symbols/cfi.h"

#include <dwarf.h>

const struct processor *processor_of(uint16_t machine)
{
    static const struct processor processors[] = {
        {EM_X86_64, 8, 7, 6, 16, 0xf048},        /* rbx, rbp and r12 to r15 */
        {EM_386, 4, 4, 5, 8, 0xe8},              /* ebx, ebp, esi and edi */
        {EM_AARCH64, 8, 31, 29, 30, 0x3ff80000}, /* x19 to x29 */
    };
    for (size_t i = 0; i < COUNT_OF(processors); i++) {
        if (processors[i].machine == machine)
            return &processors[i];
    }
    return NULL;
}

static struct recipe simple_recipe(uint64_t base, uint64_t offset, bool in_memory)
{
    return (struct recipe){
        .base = (uint8_t)base, .offset = (int32_t)offset, .in_memory = in_memory};
}

/* libdw spells the common rules as short expressions, which do not outlast the frame. */
static bool read_recipe(struct recipe *recipe, const Dwarf_Op *operations, size_t count,
                        bool is_cfa)
{
    bool is_value = operations[count - 1].atom == DW_OP_stack_value;
    bool in_memory = !is_cfa && !is_value;
    count -= is_value;
    Dwarf_Op first = operations[0];
    if (count == 1 && (first.atom == DW_OP_regx || first.atom == DW_OP_bregx)) {
        *recipe = simple_recipe(first.number, first.atom == DW_OP_bregx ? first.number2 : 0,
                                in_memory && first.atom == DW_OP_bregx);
        return first.number < REGISTERS;
    }
    if (first.atom == DW_OP_call_frame_cfa &&
        (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst)))
        *recipe = simple_recipe(FROM_CFA, count == 2 ? operations[1].number : 0, in_memory);
    else
        *recipe = (struct recipe){operations, (int32_t)count, FROM_EXPRESSION, 0, in_memory};
    return true;
}

/*
 * elfutils before 0.181 takes the instruction that marks a signed return address for SPARC's, which
 * saves x16 to x31 above the frame. Real code saves them below its CFA.
 */
static bool is_misread(struct recipe recipe, const struct processor *processor)
{
    return processor->machine == EM_AARCH64 && recipe.base == FROM_CFA && recipe.in_memory &&
           recipe.offset == (recipe.target - 16) * 8;
}

static void add_register(struct unwind_rule *rule, Dwarf_Frame *frame, int column, uint8_t target,
                         const struct processor *processor)
{
    Dwarf_Op room[3];
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    bool is_return_address = target == processor->return_address;
    if (dwarf_frame_register(frame, column, room, &operations, &count) != 0)
        return;
    if (count == 0) {
        /* Operations of length zero mean "undefined", and none at all "unchanged". */
        rule->is_outermost |= is_return_address && operations;
        return;
    }
    struct recipe recipe;
    if (!read_recipe(&recipe, operations, count, false) ||
        (operations == room && recipe.base == FROM_EXPRESSION))
        return;
    recipe.target = target;
    if (is_misread(recipe, processor))
        return;
    rule->registers[rule->count++] = recipe;
    rule->sets_return_address |= is_return_address;
}

static struct unwind_rule *read_rule(Dwarf_Frame *frame, const struct processor *processor)
{
    union {
        struct unwind_rule rule;
        char room[sizeof(struct unwind_rule) + REGISTERS * sizeof(struct recipe)];
    } draft = {0};
    struct unwind_rule *rule = &draft.rule;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    int return_column = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
    if (return_column < 0 || dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0 ||
        !read_recipe(&rule->cfa, operations, count, true))
        return NULL;

    for (uint8_t target = 0; target < REGISTERS; target++) {
        if (target == processor->return_address)
            add_register(rule, frame, return_column, target, processor);
        else if (rule->is_signal_frame || target == processor->stack_pointer ||
                 processor->preserved >> target & 1)
            add_register(rule, frame, target, target, processor);
    }
    size_t size = sizeof *rule + rule->count * sizeof(struct recipe);
    return memcpy(allocate(1, size), rule, size);
}

struct unwind_rule *cfi_rule(Dwarf_CFI *cfi, uint64_t address, const struct processor *processor)
{
    Dwarf_Frame *frame = NULL;
    if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) != 0)
        return NULL;
    struct unwind_rule *rule = read_rule(frame, processor);
    free(frame);
    return rule;
}

/* Whether the functions of a CIE give their start as four bytes from there, as compilers do. */
static bool has_usual_encoding(const Dwarf_CIE *cie)
{
    /* The encoding is the last of the data, which has nothing for the letters after its own. */
    const char *letter = strchr(cie->augmentation, 'R');
    return letter && !strpbrk(letter, "LP") && cie->augmentation_data_size > 0 &&
           cie->augmentation_data[cie->augmentation_data_size - 1] ==
               (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

void cfi_add_functions(struct symbol_table *table, const struct elf_file *file)
{
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(elf_file_section(file, ".eh_frame", &header), NULL);
    if (!data || !data->d_buf)
        return;
    const unsigned char *ident = (const unsigned char *)elf_getident(file->elf, NULL);
    Dwarf_CFI_Entry entry;
    Dwarf_CFI_Entry common;
    Dwarf_Off unused = 0;
    for (Dwarf_Off at = 0; dwarf_next_cfi(ident, data, true, at, &at, &entry) == 0;) {
        int32_t range[2];
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof range ||
            dwarf_next_cfi(ident, data, true, entry.fde.CIE_pointer, &unused, &common) != 0 ||
            !dwarf_cfi_cie_p(&common) || !has_usual_encoding(&common.cie))
            continue;
        memcpy(range, entry.fde.start, sizeof range);
        uint64_t start = header.sh_addr +
                         (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf) +
                         (uint64_t)range[0];
        symbol_table_add(table, start, start + (uint32_t)range[1], NULL, 0);
    }
}
