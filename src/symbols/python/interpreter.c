#include "symbols/python/interpreter.h"

#include "symbols/unwinding/instructions.h"

/* The start of _Py_DebugOffsets, which is the start of _PyRuntime from 3.13 on. */
enum {
    TABLE_FREE_THREADED = 16,
    TABLE_INTERPRETERS = 40,
    TABLE_INTERPRETER_NEXT = 64,
};

/* `size` bytes at an address of the file; empty if it does not hold them. */
static struct span bytes_at(const struct elf_file *file, uint64_t address, size_t size,
                            uint64_t *offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz)
            continue;
        *offset = address - segment.p_vaddr + segment.p_offset;
        struct span rest = span_from(elf_file_bytes(file), (size_t)*offset);
        return span_head(rest, rest.length >= size ? size : 0);
    }
    return SPAN("");
}

static uint32_t number_at(const struct elf_file *file, uint64_t address)
{
    uint32_t number = 0;
    struct span bytes = bytes_at(file, address, sizeof number, &(uint64_t){0});
    memcpy(&number, bytes.data, bytes.length);
    return number;
}

/* Before 3.11 nothing states the version, so a function that came with it has to. */
static unsigned version_of(const struct elf_file *file)
{
    uint64_t stated = elf_symbols_export(file, "Py_Version").st_value;
    if (stated)
        return number_at(file, stated) >> 16 & UINT8_MAX;
    if (elf_symbols_export(file, "PyIter_Send").st_value)
        return 10;
    if (elf_symbols_export(file, "PyFrame_GetBack").st_value)
        return 9;
    return elf_symbols_export(file, "PyCode_NewWithPosOnlyArgs").st_value ? 8 : 0;
}

static void read_own_table(struct python_build *build, const struct elf_file *file)
{
    struct python_layout *layout = &build->layout;
    uint64_t table = build->runtime;
    layout->runtime_interpreters = (uint16_t)number_at(file, table + TABLE_INTERPRETERS);
    layout->interpreter_next = (uint16_t)number_at(file, table + TABLE_INTERPRETER_NEXT);
    layout->interpreter_threads = (uint16_t)number_at(file, table + layout->table_threads);
}

enum python_finding python_find(struct python_build *build, const struct elf_file *file,
                                struct error *error)
{
    *build =
        (struct python_build){.code_address = elf_symbols_export(file, PYTHON_EVALUATOR).st_value};
    if (!build->code_address || !bytes_at(file, build->code_address, 1, &build->code_offset).length)
        return PYTHON_ABSENT;
    build->runtime = elf_symbols_export(file, "_PyRuntime").st_value;
    const struct python_layout *layout = python_layout_of(version_of(file));
    if (!layout || !build->runtime || gelf_getclass(file->elf) != ELFCLASS64) {
        error_set(error, "ncflame knows only 64-bit builds of Python 3.%d to 3.%d", OLDEST_PYTHON,
                  NEWEST_PYTHON);
        return PYTHON_UNREADABLE;
    }
    if (layout->table_threads && number_at(file, build->runtime + TABLE_FREE_THREADED)) {
        error_set(error, "ncflame cannot read a free-threaded build; use one with the GIL");
        return PYTHON_UNREADABLE;
    }
    build->layout = *layout;
    if (layout->table_threads)
        read_own_table(build, file);
    return PYTHON_FOUND;
}

bool python_is_whole_file(struct span path)
{
    struct span name = span_basename(path);
    span_drop_prefix(&name, "lib");
    return span_drop_prefix(&name, "python") && (name.length == 0 || is_digit(name.data[0]));
}

/*
 * GCC moves rare paths of x86 code into a function of their own, which has no name in a stripped
 * file. The evaluator has hundreds of jumps to its own, and to no other.
 */
static bool is_jumped_into(const struct elf_file *file, const struct symbol *part)
{
    enum {
        JUMP_SIZE = 6, /* 0x0f, 0x80 plus a condition, and the distance */
        LEAST_JUMPS = 16,
    };
    GElf_Sym evaluator = elf_symbols_export(file, PYTHON_EVALUATOR);
    struct span code =
        bytes_at(file, evaluator.st_value, (size_t)evaluator.st_size, &(uint64_t){0});
    size_t jumps = 0;
    for (size_t end = JUMP_SIZE; end <= code.length && jumps < LEAST_JUMPS; end++) {
        const char *jump = code.data + end - JUMP_SIZE;
        int32_t distance = 0;
        memcpy(&distance, jump + 2, sizeof distance);
        uint64_t target = evaluator.st_value + end + (uint64_t)distance;
        jumps += jump[0] == 0x0f && (jump[1] & 0xf0) == 0x80 && target >= part->start &&
                 target < part->end;
    }
    return jumps == LEAST_JUMPS;
}

bool python_is_evaluator(struct binary *binary, uint64_t offset)
{
    const struct symbol *symbol = binary_symbol(binary, offset);
    if (symbol)
        return span_starts(span_of(symbol->name), PYTHON_EVALUATOR);
    const struct symbol *part = binary_described_function(binary, offset);
    return part && binary->file.machine == EM_X86_64 && is_jumped_into(&binary->file, part);
}

/* The addresses of a function. */
struct function_range {
    uint64_t start;
    uint64_t size;
};

/* Among the functions without a name that `caller` calls directly; all zeros if there is none. */
static struct function_range largest_callee(struct binary *binary, struct function_range caller)
{
    struct function_range largest = {0};
    uint64_t offset = 0;
    size_t size = bytes_at(&binary->file, caller.start, (size_t)caller.size, &offset).length;
    for (size_t end = 1; end <= size; end++) {
        struct instruction call = instruction_call_before(&binary->file, offset + end);
        uint64_t distance = end + (uint64_t)call.distance;
        const struct symbol *callee = call.kind == INSTRUCTION_DIRECT_CALL
                                          ? binary_described_function(binary, offset + distance)
                                          : NULL;
        if (callee && callee->start == caller.start + distance &&
            callee->end - callee->start > largest.size && !binary_symbol(binary, offset + distance))
            largest = (struct function_range){callee->start, callee->end - callee->start};
    }
    return largest;
}

/* Without a name it is known as the one large function that PyGC_Collect leads to. */
bool python_is_collector(struct binary *binary, uint64_t offset)
{
    enum {
        LEAST_SIZE = 2048
    }; /* a wrapper before it has a few hundred bytes */
    const struct symbol *symbol = binary_symbol(binary, offset);
    if (symbol) {
        struct span name = span_of(symbol->name);
        name = span_head(name, span_find_byte(name, '.'));
        return span_is(name, "gc_collect_main") ||
               (span_is(name, "collect") && python_is_whole_file(span_of(binary->path)));
    }
    const struct symbol *function = binary_described_function(binary, offset);
    if (!function || function->end - function->start < LEAST_SIZE)
        return false;
    GElf_Sym entry = elf_symbols_export(&binary->file, "PyGC_Collect");
    struct function_range found =
        largest_callee(binary, (struct function_range){entry.st_value, entry.st_size});
    if (found.size < LEAST_SIZE)
        found = largest_callee(binary, found);
    return found.start == function->start;
}
