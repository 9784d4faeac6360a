#include "symbols/unwinding/instructions.h"

#include "base/memory.h"

enum {
    LONGEST = 16, /* no x86 instruction is */
    LONGEST_CALL = 7,
    SP = 4, /* as registers are encoded */
    BP = 5,
    REX_B = 1,
    REX_R = 4,
};

static struct instruction plain(enum instruction_kind kind, unsigned length, int32_t distance)
{
    return (struct instruction){.kind = kind, .length = (uint8_t)length, .distance = distance};
}

static int32_t signed_at(const uint8_t *code, bool is_byte)
{
    int32_t value = code[0] < 0x80 ? code[0] : code[0] - 0x100;
    if (!is_byte)
        memcpy(&value, code, sizeof value);
    return value;
}

/* Of a ModRM byte with the index and displacement that it asks for. */
static unsigned operand_length(const uint8_t *operand)
{
    unsigned mode = operand[0] >> 6;
    bool has_index = mode != 3 && (operand[0] & 7) == SP;
    bool is_absolute = mode == 0 && (operand[has_index] & 7) == BP;
    return 1U + has_index + (mode == 1) + (mode == 2 || is_absolute ? 4U : 0U);
}

static struct instruction push_of(unsigned number, int32_t word)
{
    static const uint8_t of_x86_64[] = {0, 2, 1, 3, 7, 6, 4, 5};
    struct instruction push = plain(INSTRUCTION_PUSH, 1, word);
    push.pushed = word == 8 && number < 8 ? of_x86_64[number] : (uint8_t)number;
    return push;
}

/* add, sub or and with a constant. */
static struct instruction decode_arithmetic(const uint8_t *code)
{
    bool is_byte = code[0] == 0x83;
    unsigned length = is_byte ? 3 : 6;
    int32_t constant = signed_at(code + 2, is_byte);
    if (code[1] == 0xec)
        return plain(INSTRUCTION_GROW, length, constant);
    if (code[1] == 0xc4 && constant != INT32_MIN)
        return plain(INSTRUCTION_GROW, length, -constant);
    return plain(INSTRUCTION_MOVE_STACK, length, 0);
}

static struct instruction decode_with_operand(const uint8_t *code, unsigned rex, int32_t word)
{
    unsigned length = 1 + operand_length(code + 1);
    unsigned middle = code[1] >> 3 & 7;
    bool operand_is_sp = (code[1] & 0xc7) == (0xc0 | SP) && !(rex & REX_B);
    bool middle_is_sp = middle == SP && !(rex & REX_R);
    switch (code[0]) {
    case 0xff:
        if (middle == 2)
            return plain(INSTRUCTION_INDIRECT_CALL, length, 0);
        return plain(middle == 6 ? INSTRUCTION_GROW : INSTRUCTION_OTHER, length, word);
    case 0x8f:
        return plain(middle == 0 ? INSTRUCTION_GROW : INSTRUCTION_OTHER, length, -word);
    case 0x81:
    case 0x83:
        return operand_is_sp && middle != 7 ? decode_arithmetic(code) : (struct instruction){0};
    case 0x01: /* add, and, sub and mov into the operand */
    case 0x21:
    case 0x29:
    case 0x89:
        if (code[0] == 0x89 && code[1] == 0xe5 && !(rex & (REX_B | REX_R)))
            return plain(INSTRUCTION_SET_FRAME, length, 0);
        return plain(operand_is_sp ? INSTRUCTION_MOVE_STACK : INSTRUCTION_OTHER, length, 0);
    case 0x03: /* the same, and lea, out of it */
    case 0x23:
    case 0x2b:
    case 0x8b:
    case 0x8d:
        return plain(middle_is_sp ? INSTRUCTION_MOVE_STACK : INSTRUCTION_OTHER, length, 0);
    default:
        return (struct instruction){0};
    }
}

static struct instruction decode_opcode(const uint8_t *code, unsigned rex, int32_t word)
{
    if ((code[0] & 0xf8) == 0x50)
        return push_of((code[0] & 7U) + (rex & REX_B ? 8U : 0U), word);
    if ((code[0] & 0xf8) == 0x58 || code[0] == 0x9d)
        return plain(INSTRUCTION_GROW, 1, -word);
    switch (code[0]) {
    case 0xe8:
        return plain(INSTRUCTION_DIRECT_CALL, 5, signed_at(code + 1, false));
    case 0xc3:
        return plain(INSTRUCTION_RETURN, 1, 0);
    case 0xc2:
        return plain(INSTRUCTION_RETURN, 3, 0);
    case 0x9c: /* pushf */
        return plain(INSTRUCTION_GROW, 1, word);
    case 0x6a: /* push of a constant */
        return plain(INSTRUCTION_GROW, 2, word);
    case 0x68:
        return plain(INSTRUCTION_GROW, 5, word);
    case 0xc8: /* enter */
        return plain(INSTRUCTION_MOVE_STACK, 4, 0);
    case 0xc9: /* leave */
        return plain(INSTRUCTION_MOVE_STACK, 1, 0);
    case 0x0f: /* endbr, after its prefix */
        return plain(code[1] == 0x1e && code[2] >= 0xfa ? INSTRUCTION_GROW : INSTRUCTION_OTHER, 3,
                     0);
    default:
        return decode_with_operand(code, rex, word);
    }
}

static struct instruction decode(struct span bytes, uint16_t machine)
{
    uint8_t code[2 * LONGEST] = {0};
    memcpy(code, bytes.data, MIN(bytes.length, LONGEST));
    unsigned prefixes = 0;
    while (is_one_of((char)code[prefixes], "\xf2\xf3\x3e\x2e\x64\x65\x66\x67"))
        prefixes++;
    unsigned rex = machine == EM_X86_64 && code[prefixes] >> 4 == 4 ? code[prefixes++] : 0;
    struct instruction instruction =
        decode_opcode(code + prefixes, rex, machine == EM_X86_64 ? 8 : 4);
    instruction.length = (uint8_t)(instruction.length + prefixes);
    return instruction;
}

static bool is_x86(const struct elf_file *file)
{
    return file->machine == EM_X86_64 || file->machine == EM_386;
}

struct instruction instruction_at(const struct elf_file *file, uint64_t offset)
{
    struct span bytes = elf_file_bytes(file);
    if (!is_x86(file) || offset >= bytes.length)
        return (struct instruction){0};
    return decode(span_from(bytes, (size_t)offset), file->machine);
}

/* bl, or blr with or without authentication. */
static struct instruction arm64_call_before(const uint8_t *end)
{
    uint32_t word = 0;
    memcpy(&word, end - sizeof word, sizeof word);
    int32_t words = (int32_t)(word & 0x1ffffff) - (int32_t)(word & 0x2000000);
    if ((word & 0xfc000000) == 0x94000000)
        return plain(INSTRUCTION_DIRECT_CALL, sizeof word, (words - 1) * 4);
    return plain((word & 0xfefff000) == 0xd63f0000 ? INSTRUCTION_INDIRECT_CALL : INSTRUCTION_OTHER,
                 sizeof word, 0);
}

struct instruction instruction_call_before(const struct elf_file *file, uint64_t offset)
{
    struct span bytes = elf_file_bytes(file);
    if (offset < LONGEST_CALL || offset > bytes.length)
        return (struct instruction){0};
    const uint8_t *end = (const uint8_t *)bytes.data + offset;
    if (file->machine == EM_AARCH64)
        return offset % sizeof(uint32_t) == 0 ? arm64_call_before(end) : (struct instruction){0};
    if (!is_x86(file))
        return (struct instruction){0};

    /* Bytes that only look like a direct call seldom lead into the file. */
    int32_t distance = signed_at(end - sizeof distance, false);
    if (end[-5] == 0xe8 && offset + (uint64_t)distance < bytes.length)
        return plain(INSTRUCTION_DIRECT_CALL, 5, distance);
    for (unsigned length = 2; length <= LONGEST_CALL; length++) {
        if (*(end - length) != 0xff)
            continue;
        struct instruction call = instruction_at(file, offset - length);
        if (call.kind == INSTRUCTION_INDIRECT_CALL && call.length == length)
            return call;
    }
    return (struct instruction){0};
}
