#include "symbols/disassembly.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/system/child.h"
#include "base/system/file.h"

enum {
    LONGEST_CODE = 1024 * 1024,
    LONGEST_OUTPUT = 64 * 1024 * 1024,
    MNEMONIC_WIDTH = 6,
};

/* What Debian calls the objdump for each processor, and its package. */
static const struct toolchain {
    uint16_t machine;
    const char *objdump;
    const char *package;
} toolchains[] = {
    {EM_X86_64, "x86_64-linux-gnu-objdump", "binutils-x86-64-linux-gnu"},
    {EM_AARCH64, "aarch64-linux-gnu-objdump", "binutils-aarch64-linux-gnu"},
    {EM_ARM, "arm-linux-gnueabihf-objdump", "binutils-arm-linux-gnueabihf"},
    {EM_NONE, "objdump", "binutils-multiarch"},
};

static const struct toolchain *toolchain_of(uint16_t machine)
{
    const struct toolchain *found = toolchains;
    while (found->machine != machine && found->machine != EM_NONE)
        found++;
    return found;
}

/* Lines */

static bool is_call(struct span mnemonic)
{
    return span_starts(mnemonic, "call") || span_is(mnemonic, "bl") ||
           span_starts(mnemonic, "blr") || span_is(mnemonic, "blx");
}

static bool is_jump(struct span mnemonic)
{
    return span_starts(mnemonic, "j") || span_starts(mnemonic, "loop") || span_is(mnemonic, "b") ||
           span_starts(mnemonic, "b.") || span_is(mnemonic, "cbz") || span_is(mnemonic, "cbnz") ||
           span_is(mnemonic, "tbz") || span_is(mnemonic, "tbnz");
}

/*
 * Takes "<name>" and any comment off "w0, 4f0 <name+0x10>  // b.any". Without symbols objdump names
 * whatever comes before the target, so a name with an offset means nothing.
 */
static void read_target(struct instruction *instruction, struct span *operands,
                        struct code_range code)
{
    size_t opening = span_find(*operands, " <");
    struct span name = span_from(*operands, opening == NOT_FOUND ? opening : opening + 2);
    name = span_head(name, span_find_last_byte(name, '>'));
    *operands = span_trim(span_head(*operands, MIN(opening, span_find(*operands, "//"))));
    struct span rest = *operands;
    struct span number = span_take_last_word(&rest);
    span_drop_prefix(&number, "0x");
    if (span_contains(*operands, "*") || !span_hex_to_u64(number, &instruction->target))
        instruction->target = 0;
    if (instruction->target < code.start || instruction->target >= code.end)
        instruction->branch =
            instruction->target || instruction->branch == BRANCH_CALL ? BRANCH_CALL : BRANCH_NONE;
    if (instruction->branch == BRANCH_CALL && !span_contains(name, "+0x") &&
        !span_contains(name, "-0x"))
        instruction->callee = name;
}

/* "  4e8:\tmov    %rdi,%rbx" */
static void read_line(struct instructions *list, struct arena *texts, struct span line,
                      struct code_range code)
{
    struct instruction instruction = {0};
    if (!span_hex_to_u64(span_trim(span_take_field(&line, ':')), &instruction.address) ||
        instruction.address < code.start || instruction.address >= code.end ||
        (list->count && instruction.address <= ARRAY_LAST(*list).address &&
         ARRAY_LAST(*list).address < code.end))
        return;
    struct span mnemonic = span_take_word(&line);
    if (span_is(mnemonic, "bnd") || span_is(mnemonic, "notrack"))
        mnemonic = span_take_word(&line);
    struct span operands = span_trim(line);
    if (is_call(mnemonic) || is_jump(mnemonic)) {
        instruction.branch = is_call(mnemonic) ? BRANCH_CALL : BRANCH_JUMP;
        read_target(&instruction, &operands, code);
    }
    struct buffer text = {0};
    buffer_printf(&text, "%-*.*s", MNEMONIC_WIDTH, SPAN_ARGS(mnemonic));
    if (span_contains(span_from(operands, span_find(operands, " # ")), "+0x"))
        operands = span_head(operands, span_find(operands, " # "));
    for (struct span word; (word = span_take_word(&operands)).length;)
        buffer_printf(&text, " %.*s", SPAN_ARGS(word));
    instruction.text = arena_copy(texts, span_trim(buffer_span(&text)));
    instruction.callee = arena_copy(texts, instruction.callee);
    ARRAY_PUSH(*list, instruction);
    buffer_free(&text);
}

/* Running it */

/* On failure errno is 0 unless it did not start, and the output is its complaint. */
static bool run(struct buffer *output, const char *objdump, struct code_range code)
{
    char start[sizeof "--start-address=0xffffffffffffffff"];
    char stop[sizeof start];
    char path[sizeof "/proc/self/fd/2147483647"];
    snprintf(start, sizeof start, "--start-address=0x%" PRIx64, code.start);
    snprintf(stop, sizeof stop, "--stop-address=0x%" PRIx64, code.end);
    const char *argv[] = {objdump,   "-dCz", "--no-show-raw-insn", start, stop, "--",
                          code.path, NULL};
    struct child child = {0};
    int fd = scratch_file();
    bool has_started = fd >= 0 && child_start(&child, argv, -1, fd);
    int reason = has_started ? 0 : errno;
    bool ok = has_started && child_ended(&child, true) && child_succeeded(&child);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    output->length = 0;
    if (ok)
        file_read(path, output, LONGEST_OUTPUT);
    else
        child_complaints(&child, output);
    child_stop(&child);
    if (fd >= 0)
        close(fd);
    errno = reason;
    return ok;
}

bool disassemble(struct instructions *list, struct arena *texts, struct code_range code,
                 const char *objdump, struct error *error)
{
    const struct toolchain *toolchain = toolchain_of(code.machine);
    struct buffer output = {0};
    if (code.end - code.start > LONGEST_CODE)
        return FAIL(error, "the function is larger than 1 MiB");
    bool ok = run(&output, objdump ? objdump : toolchain->objdump, code);
    if (!ok && !objdump && errno == ENOENT)
        ok = run(&output, "objdump", code);
    if (!ok && objdump)
        error_set(error, "%s failed: %s", objdump,
                  errno ? strerror(errno) : buffer_string(&output));
    else if (!ok)
        error_set(error, "they need an objdump for this processor; install %s, or give --objdump",
                  toolchain->package);
    for (struct span rest = buffer_span(&output); ok && rest.length;)
        read_line(list, texts, span_take_field(&rest, '\n'), code);
    buffer_free(&output);
    return ok;
}
