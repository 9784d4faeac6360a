/* The layouts are those of pcHeader, moduledata, _func and inlinedCall in Go's package runtime. */
#include "symbols/go_table.h"

#include "symbols/elf_symbols.h"

enum {
    HEADER_WORDS = 8, /* where they start, after the magic number and the sizes */

    /* Words of the module's record. */
    MODULE_TEXT = 22,
    MODULE_FIRST_DATA = 38, /* where Go 1.18 has the base of functions' data; later ones move it */
    MODULE_LAST_DATA = 48,

    /* Bytes of a function's record, after its address. */
    FUNCTION_NAME = 0,
    FUNCTION_FRAME_SIZES = 12,
    FUNCTION_FILES = 16,
    FUNCTION_LINES = 20,
    FUNCTION_TABLE_COUNT = 24,
    FUNCTION_UNIT = 28,
    FUNCTION_FLAGS = 33, /* this and the next two are four further on from Go 1.20 */
    FUNCTION_DATA_COUNT = 35,
    FUNCTION_TABLES = 36,

    FLAG_WRITES_STACK_POINTER = 2,
    TABLE_INLINED_CALL = 2,
    DATA_INLINED_CALLS = 3,

    MOST_INLINED = 256,
    ROLE_BITS = 3,
};

struct function {
    uint64_t start;
    uint64_t end;
    struct span record; /* from after its address */
};

/* Reading */

/* Little-endian; 0 if it lies outside. */
static uint64_t number_at(struct span bytes, uint64_t at, size_t size)
{
    uint64_t value = 0;
    if (at <= bytes.length && size <= bytes.length - at)
        memcpy(&value, bytes.data + at, size);
    return value;
}

static uint32_t u32_at(struct span bytes, uint64_t at)
{
    return (uint32_t)number_at(bytes, at, sizeof(uint32_t));
}

static struct span bytes_from(struct span bytes, uint64_t at)
{
    return span_from(bytes, (size_t)MIN(at, bytes.length));
}

/* A NUL follows it, unless it is empty. */
static struct span string_at(struct span strings, uint64_t at)
{
    struct span rest = bytes_from(strings, at);
    size_t length = span_find_byte(rest, '\0');
    return length == NOT_FOUND ? SPAN("") : span_head(rest, length);
}

static bool find_offset(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
            *offset = address - segment.p_vaddr + segment.p_offset;
            return true;
        }
    }
    return false;
}

static struct span bytes_at(const struct elf_file *file, uint64_t address)
{
    uint64_t offset = 0;
    return find_offset(file, address, &offset) ? bytes_from(elf_file_bytes(file), offset)
                                               : SPAN("");
}

/* `bytes` lie in the file. Some linkers leave a pointer's value to its relocation alone. */
static uint64_t pointer_at(const struct go_table *table, struct span bytes, uint64_t at)
{
    uint64_t value = number_at(bytes, at, table->word_size);
    uint64_t offset = (uint64_t)(bytes.data - elf_file_bytes(table->file).data) + at;
    uint64_t address = 0;
    if (value || table->relocated.count == 0 || !elf_file_address(table->file, offset, &address))
        return value;
    uint32_t index = id_map_get(&table->relocation_at, 0, address);
    return index == NO_ID ? 0 : table->relocated.items[index];
}

static void read_relocations(struct go_table *table)
{
    Elf_Data *data = elf_getdata(elf_file_section(table->file, ".rela.dyn", NULL), NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        if (GELF_R_SYM(relocation.r_info) != 0)
            continue;
        id_map_set(&table->relocation_at, 0, relocation.r_offset, (uint32_t)table->relocated.count);
        ARRAY_PUSH(table->relocated, (uint64_t)relocation.r_addend);
    }
}

static uint32_t take_varint(struct span *rest)
{
    uint32_t value = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && rest->length && shift < 32; shift += 7) {
        byte = (uint8_t)rest->data[0];
        value |= (uint32_t)(byte & 0x7f) << shift;
        *rest = span_from(*rest, 1);
    }
    return value;
}

/* A walk over one of a function's tables, which has a value for each run of addresses. */
struct run {
    struct span rest;
    uint64_t start;
    uint64_t end;
    uint32_t value; /* or NO_ID */
};

static struct run runs_of(const struct go_table *table, struct function function, uint32_t at)
{
    return (struct run){at ? span_from(table->values, at) : SPAN(""), 0, function.start, NO_ID};
}

static bool next_run(const struct go_table *table, struct run *run)
{
    uint32_t change = take_varint(&run->rest);
    if (run->rest.length == 0 || (change == 0 && run->start != 0))
        return false;
    run->value += change & 1 ? ~(change >> 1) : change >> 1;
    run->start = run->end;
    run->end += (uint64_t)take_varint(&run->rest) * table->quantum;
    return true;
}

static uint32_t value_at(const struct go_table *table, struct function function, uint32_t at,
                         uint64_t address)
{
    for (struct run run = runs_of(table, function, at); next_run(table, &run);) {
        if (address < run.end)
            return run.value;
    }
    return NO_ID;
}

/* Functions */

static size_t address_size(const struct go_table *table)
{
    return table->layout == GO_1_16 ? table->word_size : sizeof(uint32_t);
}

static uint64_t start_of(const struct go_table *table, size_t index)
{
    uint64_t at = (uint64_t)index * 2 * address_size(table);
    return table->layout == GO_1_16 ? pointer_at(table, table->functions, at)
                                    : table->text + u32_at(table->functions, at);
}

static struct function function_of(const struct go_table *table, size_t index)
{
    size_t size = address_size(table);
    uint64_t record = number_at(table->functions, ((uint64_t)index * 2 + 1) * size, size);
    return (struct function){start_of(table, index), start_of(table, index + 1),
                             bytes_from(table->functions, record + size)};
}

/* C code that is linked in may lie between functions, or have a record without tables. */
static bool find_function(const struct go_table *table, uint64_t address, struct function *function)
{
    size_t after = 0;
    for (size_t end = table->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (start_of(table, middle) <= address)
            after = middle + 1;
        else
            end = middle;
    }
    if (after == 0 || elf_file_has_changed(table->file))
        return false;
    *function = function_of(table, after - 1);
    uint32_t sizes = u32_at(function->record, FUNCTION_FRAME_SIZES);
    return address < function->end && value_at(table, *function, sizes, address) != NO_ID;
}

static struct span name_of(const struct go_table *table, struct function function)
{
    return string_at(table->names, u32_at(function.record, FUNCTION_NAME));
}

/* The record, placed so that the fields from FUNCTION_FLAGS on have their offsets. */
static struct span tail_of(const struct go_table *table, struct function function)
{
    return span_from(function.record, table->layout == GO_1_20 ? sizeof(uint32_t) : 0);
}

/* Inlined calls */

static uint32_t inlined_call_table(const struct go_table *table, struct function function)
{
    if (u32_at(function.record, FUNCTION_TABLE_COUNT) <= TABLE_INLINED_CALL)
        return 0;
    return u32_at(tail_of(table, function),
                  FUNCTION_TABLES + TABLE_INLINED_CALL * sizeof(uint32_t));
}

static struct span inlined_calls(const struct go_table *table, struct function function)
{
    struct span tail = tail_of(table, function);
    uint64_t at = FUNCTION_TABLES +
                  (uint64_t)u32_at(function.record, FUNCTION_TABLE_COUNT) * sizeof(uint32_t);
    if (number_at(tail, FUNCTION_DATA_COUNT, 1) <= DATA_INLINED_CALLS)
        return SPAN("");
    if (table->layout == GO_1_16) {
        at += ((uint64_t)(tail.data - table->functions.data) + at) % table->word_size;
        at += (uint64_t)DATA_INLINED_CALLS * table->word_size;
        return bytes_at(table->file, pointer_at(table, tail, at));
    }
    uint32_t offset = u32_at(tail, at + DATA_INLINED_CALLS * sizeof(uint32_t));
    return table->data && offset != NO_ID ? bytes_at(table->file, table->data + offset) : SPAN("");
}

struct inlined_call {
    struct span name;
    uint64_t site; /* an address that has the line of the call, and belongs to the caller */
};

/* False also for a record that makes no sense. */
static bool find_inlined_call(const struct go_table *table, struct function function,
                              uint64_t address, struct inlined_call *call)
{
    uint32_t calls = inlined_call_table(table, function);
    uint32_t index = value_at(table, function, calls, address);
    if (index == NO_ID)
        return false;
    struct span records = inlined_calls(table, function);
    uint64_t at = table->layout == GO_1_20 ? (uint64_t)index * 16 + 4 : (uint64_t)index * 20 + 12;
    uint32_t name = u32_at(records, at);
    *call = (struct inlined_call){string_at(table->names, name),
                                  function.start + u32_at(records, at + sizeof name)};
    uint32_t outer = value_at(table, function, calls, call->site);
    return call->name.length && name > 0 && table->names.data[name - 1] == '\0' &&
           call->site < function.end && (outer == NO_ID || outer < index);
}

/* Innermost first. Returns their count. */
static size_t list_inlined_calls(const struct go_table *table, struct function function,
                                 uint64_t address, struct inlined_call calls[MOST_INLINED])
{
    size_t count = 0;
    while (count < MOST_INLINED && find_inlined_call(table, function, address, &calls[count]))
        address = calls[count++].site;
    return count;
}

/* Tries `table->data` on the first inlined calls of the program. */
static bool has_sound_data(const struct go_table *table)
{
    size_t left = 32;
    for (size_t i = 0; i < table->count && left > 0; i++) {
        struct function function = function_of(table, i);
        struct run run = runs_of(table, function, inlined_call_table(table, function));
        while (left > 0 && next_run(table, &run)) {
            struct inlined_call call;
            if (run.value != NO_ID && !find_inlined_call(table, function, run.start, &call))
                return false;
            left -= run.value != NO_ID;
        }
    }
    return true;
}

/* Finding the table */

static bool read_header(struct go_table *table, struct span header)
{
    static const uint32_t magic[] = {
        [GO_1_16] = 0xfffffffa, [GO_1_18] = 0xfffffff0, [GO_1_20] = 0xfffffff1};
    size_t layout = 0;
    while (layout < COUNT_OF(magic) && number_at(header, 0, 6) != magic[layout])
        layout++;
    uint8_t word = (uint8_t)number_at(header, 7, 1);
    if (layout == COUNT_OF(magic) || (word != 4 && word != 8))
        return false;
    table->layout = (enum go_layout)layout;
    table->quantum = (uint8_t)number_at(header, 6, 1);
    table->word_size = word;

    struct span *parts[] = {&table->names, &table->units, &table->paths, &table->values,
                            &table->functions};
    uint64_t at = HEADER_WORDS + (uint64_t)(layout == GO_1_16 ? 2 : 3) * word;
    for (size_t i = 0; i < COUNT_OF(parts); i++, at += word)
        *parts[i] = bytes_from(header, number_at(header, at, word));
    uint64_t count = number_at(header, HEADER_WORDS, word);
    table->count = count < table->functions.length / (2 * address_size(table)) ? (size_t)count : 0;
    return table->count > 0;
}

/* The module's record starts with pointers to the table, which is at `address`, and its names. */
static struct span find_module(const struct go_table *table, struct span header, uint64_t address)
{
    static const char *const sections[] = {".go.module", ".noptrdata", ".data"};
    uint64_t names = address + (uint64_t)(table->names.data - header.data);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        GElf_Shdr section;
        if (!elf_file_section(table->file, sections[i], &section))
            continue;
        struct span bytes = bytes_at(table->file, section.sh_addr);
        for (size_t at = 0; at < MIN(section.sh_size, bytes.length); at += table->word_size) {
            if (pointer_at(table, bytes, at) == address &&
                pointer_at(table, bytes, at + table->word_size) == names)
                return span_from(bytes, at);
        }
    }
    return SPAN("");
}

static bool read_module(struct go_table *table, struct span module)
{
    uint64_t offset = 0;
    if (module.length == 0)
        return false;
    table->text = pointer_at(table, module, (uint64_t)MODULE_TEXT * table->word_size);
    if (!find_offset(table->file, table->text, &offset))
        return false;
    table->bias = table->text - offset;
    for (uint64_t i = MODULE_FIRST_DATA; i <= MODULE_LAST_DATA && table->layout != GO_1_16; i++) {
        table->data = pointer_at(table, module, i * table->word_size);
        if (has_sound_data(table))
            return true;
    }
    table->data = 0;
    return true;
}

static bool search_section(struct go_table *table, const char *name)
{
    GElf_Shdr section;
    if (!elf_file_section(table->file, name, &section))
        return false;
    struct span bytes = bytes_at(table->file, section.sh_addr);
    for (size_t at = 0; at < MIN(section.sh_size, bytes.length); at += sizeof(uint32_t)) {
        struct span header = span_from(bytes, at);
        if (read_header(table, header) &&
            read_module(table, find_module(table, header, section.sh_addr + at)))
            return true;
    }
    return false;
}

bool go_table_may_be_in(const struct elf_file *file)
{
    return elf_file_section(file, ".noptrdata", NULL) != NULL;
}

void go_table_read(struct go_table *table, const struct elf_file *file)
{
    *table = (struct go_table){.file = file};
    if (!go_table_may_be_in(file))
        return;
    read_relocations(table);
    /* In position-independent code, the system's linker merges it into a section of its own. */
    if (!search_section(table, ".gopclntab") && !search_section(table, ".data.rel.ro.gopclntab") &&
        !search_section(table, ".data.rel.ro"))
        go_table_free(table);
}

void go_table_free(struct go_table *table)
{
    id_map_free(&table->relocation_at);
    id_map_free(&table->frame_at);
    id_map_free(&table->parent_of);
    ARRAY_FREE(table->relocated);
    *table = (struct go_table){0};
}

/* Questions */

void go_table_add_symbols(const struct go_table *table, struct symbol_table *symbols)
{
    for (size_t i = 0; i < table->count; i++) {
        struct function function = function_of(table, i);
        struct span name = name_of(table, function);
        struct run run = runs_of(table, function, u32_at(function.record, FUNCTION_FRAME_SIZES));
        while (next_run(table, &run) && run.end < function.end)
            continue;
        if (name.length && run.end > function.start)
            symbol_table_add(symbols, function.start, MIN(run.end, function.end), name.data,
                             SYMBOL_GLOBAL);
    }
}

static enum go_role role_of(const struct go_table *table, struct function function)
{
    /* Go 1.16 has no flags. After mcall and morestack, the goroutine may be running elsewhere. */
    static const struct {
        const char *name;
        enum go_role role;
    } known[] = {
        {"runtime.goexit", GO_ROOT},
        {"runtime.rt0_go", GO_ROOT},
        {"runtime.mstart", GO_ROOT},
        {"runtime.clone", GO_ROOT},
        {"runtime.mcall", GO_ROOT},
        {"runtime.morestack", GO_ROOT},
        {"runtime.sigtramp", GO_ROOT},
        {"runtime.sigreturn", GO_ROOT},
        {"runtime.sigreturn__sigaction", GO_ROOT},
        {"time.now", GO_SWITCH},
        {"runtime.systemstack", GO_SWITCH},
        {"runtime.nanotime1", GO_SWITCH},
        {"runtime.walltime", GO_SWITCH},
        {"runtime.walltime1", GO_SWITCH},
        {"runtime.vgetrandom1", GO_SWITCH},
        {"runtime.asmcgocall", GO_FOREIGN},
        {"runtime.cgocallback", GO_FOREIGN},
        {"runtime.asyncPreempt", GO_INJECTED},
        {"runtime.sigpanic", GO_INJECTED},
    };
    struct span name = name_of(table, function);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (span_is(name, known[i].name))
            return known[i].role;
    }
    uint64_t flags = number_at(tail_of(table, function), FUNCTION_FLAGS, 1);
    return flags & FLAG_WRITES_STACK_POINTER ? GO_FOREIGN : GO_ORDINARY;
}

bool go_table_frame(struct go_table *table, uint64_t offset, struct go_frame *frame)
{
    if (table->count == 0)
        return false;
    uint64_t address = offset + table->bias;
    uint32_t packed = id_map_get(&table->frame_at, 0, address);
    if (packed == NO_ID) {
        struct function function;
        if (!find_function(table, address, &function))
            return false;
        uint32_t sizes = u32_at(function.record, FUNCTION_FRAME_SIZES);
        packed = value_at(table, function, sizes, address) << ROLE_BITS | role_of(table, function);
        if (packed == NO_ID)
            return false;
        id_map_set(&table->frame_at, 0, address, packed);
    }
    *frame = (struct go_frame){packed >> ROLE_BITS, (enum go_role)(packed % (1U << ROLE_BITS))};
    return true;
}

bool go_table_inlines(const struct go_table *table, uint64_t offset, struct name_list *out)
{
    struct function function;
    struct inlined_call calls[MOST_INLINED];
    if (!find_function(table, offset + table->bias, &function))
        return false;
    for (size_t i = list_inlined_calls(table, function, offset + table->bias, calls); i-- > 0;)
        ARRAY_PUSH(*out, calls[i].name);
    return true;
}

bool go_table_line(const struct go_table *table, uint64_t offset, uint32_t depth,
                   struct buffer *path, uint32_t *line)
{
    struct function function;
    struct inlined_call calls[MOST_INLINED];
    uint64_t address = offset + table->bias;
    if (!find_function(table, address, &function))
        return false;
    size_t count = list_inlined_calls(table, function, address, calls);
    if (depth < count)
        address = calls[count - 1 - depth].site;

    uint32_t file = value_at(table, function, u32_at(function.record, FUNCTION_FILES), address);
    uint64_t entry = (uint64_t)u32_at(function.record, FUNCTION_UNIT) + file;
    if (file != NO_ID)
        buffer_append(path, string_at(table->paths, u32_at(table->units, entry * sizeof file)));
    *line = value_at(table, function, u32_at(function.record, FUNCTION_LINES), address);
    *line = *line == NO_ID ? 0 : *line;
    return true;
}

/* Returns the count of functions if none has the name. */
static uint32_t index_of_name(const struct go_table *table, struct span name)
{
    uint32_t index = 0;
    while (index < table->count && !span_equal(name_of(table, function_of(table, index)), name))
        index++;
    return index;
}

bool go_table_parent(struct go_table *table, uint64_t offset, uint64_t *parent)
{
    struct function literal;
    if (!find_function(table, offset + table->bias, &literal))
        return false;
    struct span name = name_of(table, literal);
    size_t dot = span_find_last_byte(name, '.');
    if (!span_starts(span_from(name, dot), ".func"))
        return false;
    if (id_map_get(&table->parent_of, 0, literal.start) == NO_ID)
        id_map_set(&table->parent_of, 0, literal.start, index_of_name(table, span_head(name, dot)));
    uint32_t index = id_map_get(&table->parent_of, 0, literal.start);
    *parent = start_of(table, index) - table->bias;
    return index < table->count;
}
