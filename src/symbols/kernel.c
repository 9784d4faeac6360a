#include "symbols/kernel.h"

#include "symbols/build_cache.h"
#include "symbols/elf_symbols.h"
#include "symbols/locate.h"

#define RUNNING_SYMBOLS "/proc/kallsyms"
#define MOST_KALLSYMS ((size_t)256 * 1024 * 1024)

/* No function is longer, so an address further from the last symbol has none. */
#define LONGEST_FUNCTION ((uint64_t)1024 * 1024)

/* As span_take_word(), and quicker for long ones. The text must have a NUL at its end. */
static struct span take_word(struct span *line)
{
    struct span rest = span_trim_start(*line);
    struct span word = span_head(rest, strcspn(rest.data, " \t\n"));
    *line = span_from(rest, word.length);
    return word;
}

/* "ADDRESS TYPE NAME", and for a module a tab and "[MODULE]", which then follows the name's NUL. */
static void add_line(struct kernel_table *table, struct span line)
{
    uint64_t address = 0;
    bool valid = span_hex_to_u64(take_word(&line), &address);
    struct span type = span_take_word(&line);
    struct span name = take_word(&line);
    struct span module = span_trim(line); /* a copy from a terminal may have gained spaces */
    if (valid && span_is(name, "_etext"))
        table->code_end = address;
    else if (valid && span_is(name, "_edata"))
        table->data_end = address;
    if (!valid || address == 0 || type.length != 1 || !is_one_of(type.data[0], "tTwW") ||
        name.length == 0 || name.data[0] == '$')
        return;
    char *end = table->text.data + (name.data - table->text.data) + name.length;
    end[0] = '\0';
    if (module.length) {
        memmove(end + 1, module.data, module.length);
        end[1 + module.length] = '\0';
    }
    uint32_t flags = SYMBOL_UNSIZED | (module.length ? SYMBOL_IN_MODULE : 0);
    symbol_table_add(&table->symbols, address, address + MIN(LONGEST_FUNCTION, ~address), name.data,
                     flags);
}

static bool is_in(const struct symbol *symbol, const char *module)
{
    if (!(symbol->flags & SYMBOL_IN_MODULE))
        return module == NULL;
    return module && strcmp(symbol->name + strlen(symbol->name) + 1, module) == 0;
}

static void clear(struct kernel_table *table)
{
    symbol_table_free(&table->symbols);
    buffer_free(&table->text);
    elf_file_close(&table->image);
    table->code_end = table->data_end = 0;
}

/*
 * perf ends the kernel's mapping with its code or its data, so a mapping that ends only near one of
 * those is of another build. One that ends far beyond is of a perf before 5.2, and tells nothing.
 */
static bool is_another_build(const struct kernel_table *table, const struct kernel *kernel,
                             uint64_t landmark)
{
    if (!landmark || !kernel->landmark_address || table->code_end <= landmark)
        return false;
    uint64_t size = kernel->end - kernel->landmark_address;
    uint64_t code = table->code_end - landmark;
    uint64_t whole = MAX(table->code_end, table->data_end) - landmark;
    return size != code && size != whole && size < whole + whole / 8;
}

/* Finds the shift. False if the symbols are of no use. */
static bool align(struct kernel_table *table, const struct kernel *kernel, bool same_boot)
{
    uint64_t landmark = symbol_table_address_of(&table->symbols, kernel->landmark);
    table->shift = kernel->landmark_address ? landmark - kernel->landmark_address : 0;
    bool differs = kernel->origin->options.kallsyms && is_another_build(table, kernel, landmark);
    bool usable = table->symbols.symbols.count && (landmark || !kernel->landmark_address) &&
                  (!same_boot || table->shift == 0) && !differs;
    if (differs)
        table->state = MODULE_DIFFERENT;
    if (usable)
        symbol_table_sort(&table->symbols, SYMBOL_UNSIZED);
    else
        clear(table);
    return usable;
}

static bool read_kallsyms(struct kernel_table *table, const struct kernel *kernel, const char *path,
                          bool same_boot)
{
    file_read(path, &table->text, MOST_KALLSYMS);
    /* In a file that was cut, the last symbol would take the addresses of those that are gone. */
    if (path != kernel->origin->options.kallsyms && !span_ends(buffer_span(&table->text), "\n"))
        table->text.length = 0;
    buffer_string(&table->text);
    for (struct span rest = buffer_span(&table->text); rest.length;)
        add_line(table, span_take_line(&rest));
    if (table->text.length && table->symbols.symbols.count == 0)
        table->state = MODULE_HIDDEN;
    return align(table, kernel, same_boot);
}

static bool read_cached(struct kernel_table *table, const struct kernel *kernel, bool same_boot)
{
    struct buffer path = {0};
    bool found = false;
    for (unsigned next = 0;
         !found && kernel->landmark_address &&
         build_cache_next(&path, kernel->origin, kernel->origin->kernel, "kallsyms", &next);)
        found = read_kallsyms(table, kernel, buffer_string(&path), same_boot);
    buffer_free(&path);
    table->is_cached = found;
    return found;
}

static bool read_running(struct kernel_table *table, const struct kernel *kernel, bool same_boot)
{
    const struct origin *origin = kernel->origin;
    if (origin_has_this_kernel(origin) && origin->kernel.size && kernel->landmark_address)
        return read_kallsyms(table, kernel, RUNNING_SYMBOLS, same_boot);
    /* One release may have several builds, so without an id it must not even have moved. */
    if (!origin_is_since_boot(origin) || !origin_may_be_here(origin))
        return false;
    if (origin_has_this_kernel(origin))
        return read_kallsyms(table, kernel, RUNNING_SYMBOLS, true);

    /* A cut file has lost its header. The kernel's code must then start and end as it did. */
    if (origin->release || origin->kernel.size || !kernel->landmark_address ||
        !read_kallsyms(table, kernel, RUNNING_SYMBOLS, true))
        return false;
    if (kernel->end && (table->code_end == kernel->end || table->data_end == kernel->end))
        return true;
    clear(table);
    return false;
}

static bool read_vmlinux(struct kernel_table *table, const struct kernel *kernel)
{
    static const char *const places[][2] = {{"/usr/lib/debug/boot/vmlinux-", ""},
                                            {"/usr/lib/debug/lib/modules/", "/vmlinux"},
                                            {"/lib/modules/", "/build/vmlinux"},
                                            {"/boot/vmlinux-", ""}};
    const struct origin *origin = kernel->origin;
    struct buffer path = {0};
    for (size_t i = 0; i < COUNT_OF(places) && kernel->landmark_address && !table->image.elf; i++) {
        path.length = 0;
        buffer_printf(&path, "%s%.*s%s", places[i][0], SPAN_ARGS(span_of(origin->release)),
                      places[i][1]);
        locate_by_id(&table->image, origin->kernel, buffer_string(&path), origin);
    }
    buffer_free(&path);
    elf_symbols_add(&table->symbols, &table->image);
    return align(table, kernel, false);
}

/* The cache is read sooner than /proc, but may lack a module that was loaded later. */
static bool read_symbols(struct kernel_table *table, const struct kernel *kernel)
{
    bool modules = table == &kernel->modules;
    if (kernel->origin->options.kallsyms)
        return read_kallsyms(table, kernel, kernel->origin->options.kallsyms, modules);
    if (modules)
        return read_running(table, kernel, true) || read_cached(table, kernel, true);
    return read_cached(table, kernel, false) || read_running(table, kernel, false) ||
           read_vmlinux(table, kernel);
}

static const struct kernel_table *table_for(struct kernel *kernel, const char *module)
{
    struct kernel_table *table = module ? &kernel->modules : &kernel->core;
    if (!table->sought) {
        table->sought = true;
        table->state = MODULE_MISSING;
        if (read_symbols(table, kernel))
            table->state = MODULE_FOUND;
    }
    return table;
}

const struct symbol *kernel_symbol(struct kernel *kernel, const char *module, uint64_t address)
{
    const struct kernel_table *table = table_for(kernel, module);
    if (elf_file_has_changed(&table->image))
        return NULL;
    if (table->image.elf)
        return elf_symbols_find(&table->symbols, address + table->shift);
    /* Of several names for one address, perf shows the last. */
    const struct symbol *symbol =
        symbol_table_find(&table->symbols, address + table->shift, symbol_is_newer);
    return symbol && is_in(symbol, module) ? symbol : NULL;
}

bool kernel_add_to_cache(const struct kernel *kernel)
{
    if (kernel->core.state != MODULE_FOUND || kernel->core.is_cached ||
        !kernel->origin->kernel.size)
        return true;
    struct buffer text = {0};
    file_read(RUNNING_SYMBOLS, &text, MOST_KALLSYMS);
    bool kept = build_cache_set_text(SPAN("[kernel.kallsyms]"), kernel->origin->kernel, "kallsyms",
                                     buffer_span(&text));
    buffer_free(&text);
    return kept;
}

void kernel_free(struct kernel *kernel)
{
    clear(&kernel->core);
    clear(&kernel->modules);
}
