#include "symbols/dwarf/line_program.h"

#include <dwarf.h>

#include "base/wire.h"

#define FIRST_ROW ((struct line_row){.file = 1, .line = 1})

struct machine {
    uint8_t instruction_size;
    int8_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;
    struct span operand_counts; /* of the standard opcodes, from 1 */
    uint64_t first_code;
    struct line_row row;
    size_t sequence_start; /* among the rows */
};

static uint64_t read_number(struct wire *wire, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < MIN(size, sizeof value); i++)
        value |= (uint64_t)wire_byte(wire) << 8 * i;
    return value;
}

/* Returns the opcodes, which follow the names of the files. */
static struct wire read_header(struct machine *machine, struct wire all)
{
    uint64_t length = wire_u32(&all);
    size_t offset_size = length == UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
    struct wire unit = wire_take(&all, length == UINT32_MAX ? wire_u64(&all) : length);
    uint64_t version = read_number(&unit, 2);
    wire_take(&unit, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
    struct wire header = wire_take(&unit, read_number(&unit, offset_size));
    machine->instruction_size = wire_byte(&header);
    wire_take(&header, version >= 4 ? 2 : 1); /* operations in an instruction, and is_stmt */
    machine->line_base = (int8_t)wire_byte(&header);
    machine->line_range = wire_byte(&header);
    machine->opcode_base = wire_byte(&header);
    machine->operand_counts = wire_text(&header, (uint8_t)(machine->opcode_base - 1));
    return unit;
}

static void end_sequence(struct line_program *program, struct machine *machine)
{
    size_t first = machine->sequence_start;
    uint64_t start = first < program->rows.count ? program->rows.items[first].address : 0;
    if (start >= machine->first_code && start < machine->row.address &&
        first < program->rows.count) {
        symbol_table_add(&program->sequences, start, machine->row.address, NULL, (uint32_t)first);
        ARRAY_PUSH(program->sequence_ends, (uint32_t)program->rows.count);
    } else {
        program->rows.count = first;
    }
    machine->sequence_start = program->rows.count;
    machine->row = FIRST_ROW;
}

static void run_extended(struct line_program *program, struct machine *machine, struct wire code)
{
    uint8_t opcode = wire_left(&code) ? wire_byte(&code) : 0;
    if (opcode == DW_LNE_end_sequence)
        end_sequence(program, machine);
    else if (opcode == DW_LNE_set_address)
        machine->row.address = read_number(&code, wire_left(&code));
}

static uint64_t distance_of(const struct machine *machine, uint8_t special)
{
    return (uint64_t)((special - machine->opcode_base) / machine->line_range) *
           machine->instruction_size;
}

static void run_standard(struct line_program *program, struct machine *machine, uint8_t opcode,
                         struct wire *code)
{
    switch (opcode) {
    case DW_LNS_copy:
        ARRAY_PUSH(program->rows, machine->row);
        break;
    case DW_LNS_advance_pc:
        machine->row.address += wire_varint(code) * machine->instruction_size;
        break;
    case DW_LNS_advance_line:
        machine->row.line += (uint32_t)wire_signed_varint(code);
        break;
    case DW_LNS_set_file:
        machine->row.file = (uint32_t)wire_varint(code);
        break;
    case DW_LNS_const_add_pc:
        machine->row.address += distance_of(machine, UINT8_MAX);
        break;
    case DW_LNS_fixed_advance_pc:
        machine->row.address += read_number(code, 2);
        break;
    default:
        for (uint8_t left = (uint8_t)machine->operand_counts.data[opcode - 1]; left > 0; left--)
            wire_varint(code);
    }
}

void line_program_run(struct line_program *program, struct span bytes, uint64_t first_code)
{
    struct error ignored;
    struct wire_file file = {.bytes = bytes, .format = "DWARF", .error = &ignored};
    struct machine machine = {.first_code = first_code, .row = FIRST_ROW};
    struct wire code = read_header(&machine, wire_whole(&file));
    while (machine.line_range > 0 && wire_left(&code)) {
        uint8_t opcode = wire_byte(&code);
        if (opcode == 0) {
            run_extended(program, &machine, wire_take(&code, wire_varint(&code)));
        } else if (opcode < machine.opcode_base) {
            run_standard(program, &machine, opcode, &code);
        } else {
            machine.row.address += distance_of(&machine, opcode);
            machine.row.line +=
                (uint32_t)(machine.line_base + (opcode - machine.opcode_base) % machine.line_range);
            ARRAY_PUSH(program->rows, machine.row);
        }
    }
    symbol_table_sort(&program->sequences, 0);
}

const struct line_row *line_program_find(const struct line_program *program, uint64_t address)
{
    const struct symbol *sequence =
        symbol_table_find(&program->sequences, address, symbol_is_newer);
    if (!sequence)
        return NULL;
    size_t last = sequence->flags;
    for (size_t end = program->sequence_ends.items[sequence->order]; last + 1 < end;) {
        size_t middle = last + (end - last) / 2;
        if (program->rows.items[middle].address <= address)
            last = middle;
        else
            end = middle;
    }
    return &program->rows.items[last];
}

void line_program_free(struct line_program *program)
{
    ARRAY_FREE(program->rows);
    ARRAY_FREE(program->sequence_ends);
    symbol_table_free(&program->sequences);
}
