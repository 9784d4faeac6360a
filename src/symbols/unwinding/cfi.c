#include "symbols/unwinding/cfi.h"

#include <dwarf.h>
#include <elfutils/version.h>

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
    /* That is what the CFA means, so every step sets it. */
    if (target == processor->stack_pointer && recipe.base == FROM_CFA && recipe.offset == 0 &&
        !recipe.in_memory)
        return;
    recipe.target = target;
    rule->registers[rule->count++] = recipe;
    rule->sets_return_address |= is_return_address;
}

static void find_saved_area(struct unwind_rule *rule)
{
    rule->only_saves = rule->count > 0;
    rule->lowest = INT32_MAX;
    rule->highest = INT32_MIN;
    for (size_t i = 0; i < rule->count; i++) {
        const struct recipe *recipe = &rule->registers[i];
        rule->only_saves &= recipe->base == FROM_CFA && recipe->in_memory;
        rule->lowest = MIN(rule->lowest, recipe->offset);
        rule->highest = MAX(rule->highest, recipe->offset);
    }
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

    for (uint8_t target = 0; target < (uint8_t)REGISTERS; target++) {
        if (target == processor->return_address)
            add_register(rule, frame, return_column, target, processor);
        else if (rule->is_signal_frame || target == processor->stack_pointer ||
                 processor->preserved >> target & 1)
            add_register(rule, frame, target, target, processor);
    }
    find_saved_area(rule);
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

/* A walk over the functions that a section describes. */
struct entries {
    const struct elf_file *file;
    Elf_Data *data;
    bool is_eh_frame;
    Dwarf_Off next;
    Dwarf_CFI_Entry function;
    Dwarf_CFI_Entry common;
};

static bool read_entry(const struct entries *entries, Dwarf_Off at, Dwarf_Off *next,
                       Dwarf_CFI_Entry *entry)
{
    const unsigned char *ident = (const unsigned char *)elf_getident(entries->file->elf, NULL);
    return dwarf_next_cfi(ident, entries->data, entries->is_eh_frame, at, next, entry) == 0;
}

static bool next_function(struct entries *entries)
{
    Dwarf_Off unused = 0;
    while (read_entry(entries, entries->next, &entries->next, &entries->function)) {
        if (!dwarf_cfi_cie_p(&entries->function) &&
            read_entry(entries, entries->function.fde.CIE_pointer, &unused, &entries->common) &&
            dwarf_cfi_cie_p(&entries->common))
            return true;
    }
    return false;
}

void cfi_add_functions(struct symbol_table *table, const struct elf_file *file)
{
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(elf_file_section(file, ".eh_frame", &header), NULL);
    if (!data || !data->d_buf)
        return;
    struct entries entries = {.file = file, .data = data, .is_eh_frame = true};
    while (next_function(&entries)) {
        const Dwarf_FDE *fde = &entries.function.fde;
        int32_t range[2];
        if (fde->end - fde->start < (ptrdiff_t)sizeof range ||
            !has_usual_encoding(&entries.common.cie))
            continue;
        memcpy(range, fde->start, sizeof range);
        uint64_t start = header.sh_addr + (uint64_t)(fde->start - (const uint8_t *)data->d_buf) +
                         (uint64_t)range[0];
        symbol_table_add(table, start, start + (uint32_t)range[1], NULL, 0);
    }
}

/* Signed return addresses under an old elfutils */

/* For each operand: its size, 'n' for a number of variable size, or 'b' for a block. */
static const char *operands_of(uint8_t opcode)
{
    static const char *const operands[DW_CFA_advance_loc] = {
        [DW_CFA_nop] = "",
        [DW_CFA_advance_loc1] = "1",
        [DW_CFA_advance_loc2] = "2",
        [DW_CFA_advance_loc4] = "4",
        [DW_CFA_offset_extended] = "nn",
        [DW_CFA_restore_extended] = "n",
        [DW_CFA_undefined] = "n",
        [DW_CFA_same_value] = "n",
        [DW_CFA_register] = "nn",
        [DW_CFA_remember_state] = "",
        [DW_CFA_restore_state] = "",
        [DW_CFA_def_cfa] = "nn",
        [DW_CFA_def_cfa_register] = "n",
        [DW_CFA_def_cfa_offset] = "n",
        [DW_CFA_def_cfa_expression] = "b",
        [DW_CFA_expression] = "nb",
        [DW_CFA_offset_extended_sf] = "nn",
        [DW_CFA_def_cfa_sf] = "nn",
        [DW_CFA_def_cfa_offset_sf] = "n",
        [DW_CFA_val_offset] = "nn",
        [DW_CFA_val_offset_sf] = "nn",
        [DW_CFA_val_expression] = "nb",
        [DW_CFA_GNU_window_save] = "",
        [DW_CFA_GNU_args_size] = "n",
    };
    if (opcode < COUNT_OF(operands))
        return operands[opcode];
    return opcode >= DW_CFA_offset && opcode < DW_CFA_restore ? "n" : "";
}

static struct span skip_operand(struct span code, char kind)
{
    if (kind != 'n' && kind != 'b')
        return span_from(code, (size_t)(kind - '0'));
    uint64_t number = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && code.length; shift += 7, code = span_from(code, 1)) {
        byte = (uint8_t)code.data[0];
        number |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
    }
    return kind == 'b' ? span_from(code, (size_t)MIN(number, code.length)) : code;
}

/* `code` lies in `section`. An unknown opcode ends it, as nothing tells where the next one is. */
static void blank_signing(struct buffer *section, struct span code)
{
    for (const char *operands; code.length && (operands = operands_of((uint8_t)code.data[0]));) {
        if (code.data[0] == DW_CFA_GNU_window_save)
            section->data[code.data - section->data] = DW_CFA_nop;
        for (code = span_from(code, 1); *operands; operands++)
            code = skip_operand(code, *operands);
    }
}

/* They follow the function's start and length, and the data of an augmentation. */
static struct span instructions_of(const Dwarf_FDE *fde, const Dwarf_CIE *cie)
{
    struct span rest = {(const char *)fde->start, (size_t)(fde->end - fde->start)};
    if (!*cie->augmentation)
        return span_from(rest, 2 * sizeof(uint64_t));
    return has_usual_encoding(cie) ? skip_operand(span_from(rest, 2 * sizeof(int32_t)), 'b')
                                   : SPAN("");
}

void cfi_hide_signing(struct buffer *copy, const struct elf_file *file, bool is_eh_frame)
{
    if (_ELFUTILS_PREREQ(0, 181) || file->machine != EM_AARCH64)
        return;
    Elf_Data *data = is_eh_frame ? elf_rawdata(elf_file_section(file, ".eh_frame", NULL), NULL)
                                 : elf_getdata(elf_file_section(file, ".debug_frame", NULL), NULL);
    if (!data || !data->d_buf)
        return;
    buffer_set(copy, (struct span){data->d_buf, data->d_size});
    data->d_buf = copy->data;

    struct entries entries = {.file = file, .data = data, .is_eh_frame = is_eh_frame};
    while (next_function(&entries))
        blank_signing(copy, instructions_of(&entries.function.fde, &entries.common.cie));
}
