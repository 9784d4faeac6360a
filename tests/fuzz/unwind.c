/*
 * Unwinds a made-up thread through a damaged copy of a program in files/, and names the frames.
 * The input holds, in this order:
 *
 *   - a byte that chooses the processor;
 *   - a byte that counts patches, each of which is a section's index, two bytes of offset and a
 * byte;
 *   - four bytes with a bit for each register that is not known;
 *   - values, as take_value() reads them: the pc, the registers, and then the words of the stack.
 */
#include "symbols/unwinding/unwind.h"

#include <unistd.h>

#include "base/wire.h"
#include "targets.h"

#define REGION_SIZE UINT64_C(0x10000)
#define MOST_PATCHES 16U
#define MOST_NAMED 32U

/* They follow each other in the address space. */
enum region {
    PROGRAM,
    VDSO,
    JIT,
    MISSING,
    STACK,
};

static const struct origin origin = {.options.symfs = "/symfs"};

static uint64_t start_of(unsigned region)
{
    return (region + 1) * REGION_SIZE;
}

static uint16_t take_offset(struct wire *input)
{
    uint16_t offset = 0;
    wire_copy(input, &offset, sizeof offset);
    return offset;
}

/* Random words would hardly ever point at anything, so most are a region and an offset. */
static uint64_t take_value(struct wire *input)
{
    unsigned kind = wire_byte(input) % 8;
    if (kind <= STACK)
        return start_of(kind) + take_offset(input);
    if (kind == 5) /* signed by pointer authentication */
        return start_of(PROGRAM) + take_offset(input) + (UINT64_C(0x2b) << 48);
    return kind == 6 ? take_offset(input) : wire_u64(input);
}

/* Index 0 stands for the whole file, with its headers. */
static void patch(struct buffer *image, const struct elf_file *file, struct wire *input)
{
    GElf_Shdr section;
    uint8_t index = wire_byte(input) % 32;
    if (!gelf_getshdr(elf_getscn(file->elf, index), &section) || section.sh_size == 0 ||
        section.sh_type == SHT_NOBITS)
        section = (GElf_Shdr){.sh_size = image->length};
    size_t at = section.sh_offset + take_offset(input) % section.sh_size;
    image->data[at] = (char)wire_byte(input);
}

static void open_program(struct binary *binary, const char *name, struct wire *input)
{
    struct elf_file file;
    struct buffer image = {0};
    require(elf_file_open(&file, name), "the program is there");
    buffer_set(&image, elf_file_bytes(&file));
    for (unsigned count = wire_byte(input) % MOST_PATCHES; count > 0; count--)
        patch(&image, &file, input);
    elf_file_close(&file);

    int fd = file_in_memory(buffer_span(&image));
    files_redirect(fd);
    if (elf_file_open(&file, name))
        binary_init(binary, file, name, &origin);
    files_redirect(-1);
    close(fd);
    buffer_free(&image);
}

static void take_thread(struct thread_state *state, struct buffer *stack, struct wire *input)
{
    state->registers.known = ~wire_u32(input);
    state->registers.pc = take_value(input);
    for (size_t i = 0; i < REGISTERS; i++)
        state->registers.values[i] = take_value(input);
    while (wire_left(input)) {
        uint64_t value = take_value(input);
        buffer_append(stack, (struct span){(const char *)&value, state->processor->word_size});
    }
    state->stack_start = state->registers.values[state->processor->stack_pointer];
    state->stack = buffer_span(stack);
}

static void describe(const struct maps *maps, uint64_t address)
{
    const struct mapping *mapping = maps_find(maps, address);
    if (!mapping)
        return;
    struct binary *binary = &mapping->dso->binary;
    struct name_list inlined = {0};
    uint64_t offset = address + mapping->bias;
    binary_symbol(binary, offset);
    binary_function_start(binary, offset);
    binary_follows_call(binary, offset);
    binary_inlines(binary, offset, &inlined);
    ARRAY_FREE(inlined);
}

static void unwind_thread(const struct processor *processor, const struct maps *maps,
                          struct wire *input)
{
    struct unwind_source source = {.state.processor = processor};
    struct buffer stack = {0};
    struct address_list frames = {0};
    take_thread(&source.state, &stack, input);
    uint64_t pc = source.state.registers.pc;
    source.is_precise = stack.length / processor->word_size % 2;
    unwind(&source, maps, &frames);
    require(frames.count > 0 && frames.items[0] == pc, "the first frame is the sampled one");
    for (size_t i = 0; i < MIN(frames.count, MOST_NAMED); i++)
        describe(maps, frames.items[i]);
    ARRAY_FREE(frames);
    buffer_free(&stack);
}

void fuzz_unwind(struct span bytes, uint32_t dice)
{
    (void)dice;
    struct error ignored;
    struct wire_file file = {.bytes = bytes, .format = "unwind", .error = &ignored};
    struct wire input = wire_whole(&file);
    struct maps maps = {0};
    struct dso dsos[] = {
        [PROGRAM] = {.kind = DSO_FILE, .state = MODULE_FOUND},
        [VDSO] = {.kind = DSO_VDSO, .state = MODULE_MISSING},
        [JIT] = {.kind = DSO_JIT, .state = MODULE_MISSING},
        [MISSING] = {.kind = DSO_FILE, .state = MODULE_MISSING},
    };
    for (unsigned i = 0; i < COUNT_OF(dsos); i++)
        maps_add(&maps, (struct mapping){start_of(i), start_of(i + 1), -start_of(i), &dsos[i]});

    bool arm = wire_byte(&input) % 2;
    open_program(&dsos[PROGRAM].binary, arm ? "/aarch64" : "/x86_64", &input);
    unwind_thread(processor_of(arm ? EM_AARCH64 : EM_X86_64), &maps, &input);
    dso_free(&dsos[PROGRAM]);
    maps_free(&maps);
}
