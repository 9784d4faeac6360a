#include "symbols/dwarf/inlines.h"

#include <dwarf.h>
#include <unistd.h>

#include "symbols/demangle.h"
#include "symbols/dwarf/aranges.h"

enum {
    MOST_NESTING = 256,
    MOST_REFERENCES = 8, /* from a concrete function to its declaration */
};

static uint64_t key_of(const Dwarf_Die *die)
{
    return (uintptr_t)die->addr;
}

static void add_ranges(struct symbol_table *table, Dwarf_Die *die, size_t index,
                       uint64_t first_code)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        if (start >= first_code)
            symbol_table_add(table, start, end, NULL, (uint32_t)index);
    }
}

/* Sets `target` to the DIE that an attribute refers to. */
static bool follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(die, name, &attribute))
        return false;
    /* libdw 0.188 looks for the one in the wrong file. The other means the same. */
    if (attribute.form == DW_FORM_ref_sup4)
        attribute.form = DW_FORM_GNU_ref_alt;
    return dwarf_formref_die(&attribute, target) != NULL;
}

/* Moves from a function's concrete DIE one step towards its declaration. */
static bool step_to_declaration(Dwarf_Die *die)
{
    Dwarf_Die next;
    bool found =
        follow(die, DW_AT_abstract_origin, &next) || follow(die, DW_AT_specification, &next);
    *die = found ? next : *die;
    return found;
}

static const char *text_of(Dwarf_Die die, unsigned name)
{
    Dwarf_Attribute attribute;
    for (int i = 0; i < MOST_REFERENCES && !dwarf_hasattr(&die, name) && step_to_declaration(&die);)
        i++;
    return dwarf_formstring(dwarf_attr(&die, name, &attribute));
}

/* Indexing */

static uint32_t add_unit(struct inlines *inlines, const Dwarf_Die *die)
{
    uint32_t index = id_map_get(&inlines->unit_of, 0, key_of(die));
    if (index != NO_ID)
        return index;
    struct unit *unit = allocate(1, sizeof *unit);
    unit->die = *die;
    index = (uint32_t)inlines->units.count;
    id_map_set(&inlines->unit_of, 0, key_of(die), index);
    ARRAY_PUSH(inlines->units, unit);
    return index;
}

/* Opening a unit is slow, but clang leaves its own out of .debug_aranges. */
static void list_units(struct inlines *inlines)
{
    const struct debug_info *info = inlines->info;
    struct aranges aranges = aranges_read(info->aranges);
    size_t header_size = 0;
    for (Dwarf_Off at = 0, next = 0;
         dwarf_nextcu(info->dwarf, at, &next, &header_size, NULL, NULL, NULL) == 0; at = next) {
        uint32_t index = (uint32_t)inlines->offsets.count;
        ARRAY_PUSH(inlines->offsets, at + header_size);
        Dwarf_Die die;
        if (!aranges_add(&aranges, at, info->first_code, &inlines->ranges, index) &&
            dwarf_offdie(info->dwarf, at + header_size, &die) &&
            (dwarf_tag(&die) == DW_TAG_compile_unit || dwarf_tag(&die) == DW_TAG_skeleton_unit))
            add_ranges(&inlines->ranges, &die, index, info->first_code);
    }
    aranges_free(&aranges);
    symbol_table_sort(&inlines->ranges, 0);
    inlines->listed = true;
}

static bool is_class(int tag)
{
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static bool is_c(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

/* The DIEs that are being walked at one depth. */
struct level {
    Dwarf_Die die;
    uint32_t scope;
};

/* Returns the scope that the children of `die` are in, and sets whether they matter. */
static uint32_t index_die(struct unit *unit, struct level at, uint64_t first_code, bool *descend)
{
    int tag = dwarf_tag(&at.die);
    *descend = tag == DW_TAG_lexical_block;
    if (tag != DW_TAG_subprogram && tag != DW_TAG_namespace && tag != DW_TAG_module &&
        !is_class(tag))
        return at.scope;
    bool declaration = tag == DW_TAG_subprogram && dwarf_hasattr(&at.die, DW_AT_declaration);
    if (tag == DW_TAG_subprogram && !declaration)
        add_ranges(&unit->functions, &at.die, unit->scopes.count, first_code);
    *descend = true;
    ARRAY_PUSH(unit->scopes, (struct scope){at.die, at.scope, 0});
    return (uint32_t)unit->scopes.count - 1;
}

static void number_nameless_classes(struct unit *unit)
{
    uint32_t *counts = allocate(unit->scopes.count + 1, sizeof *counts);
    for (size_t i = 0; i < unit->scopes.count; i++) {
        struct scope *scope = &unit->scopes.items[i];
        if (is_class(dwarf_tag(&scope->die)) && !dwarf_hasattr(&scope->die, DW_AT_name))
            scope->ordinal = ++counts[(uint32_t)(scope->parent + 1)];
    }
    free(counts);
}

/* Appends a path of the unit's, with the folder that it was compiled in. */
static void append_path(struct buffer *out, Dwarf_Die unit, struct span name)
{
    const char *folder = text_of(unit, DW_AT_comp_dir);
    if (name.length && name.data[0] != '/' && folder && !span_starts(name, folder)) {
        span_drop_prefix(&name, "./");
        buffer_printf(out, "%s/", folder);
    }
    buffer_append(out, name);
}

/* The DIE that holds a unit's functions, which -gsplit-dwarf leaves in a file of their own. */
static Dwarf_Die full_unit(struct debug_info *info, struct unit *unit)
{
    const char *name = text_of(unit->die, DW_AT_dwo_name);
    name = name ? name : text_of(unit->die, DW_AT_GNU_dwo_name);
    if (!name)
        return unit->die;
    struct buffer path = {0};
    struct stat status;
    Dwarf_Die split = {0};
    append_path(&path, unit->die, span_of(name));
    /* libdw maps the file itself, and checks its id. */
    int fd = file_open_regular(buffer_string(&path), &status);
    if (fd >= 0 && file_guard_open(&unit->split_file, fd, &status))
        dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    if (fd >= 0)
        close(fd);
    if (!split.addr)
        buffer_set(&info->missing, buffer_span(&path));
    buffer_free(&path);
    return split.addr ? split : unit->die;
}

static void index_unit(struct inlines *inlines, uint32_t index)
{
    struct unit *unit = inlines->units.items[index];
    Dwarf_Die top = full_unit(inlines->info, unit);
    id_map_set(&inlines->unit_of, 0, key_of(&top), index);
    struct level levels[MOST_NESTING];
    bool flat = is_c(&top);
    levels[0].scope = NO_ID;
    size_t depth = dwarf_child(&top, &levels[0].die) == 0;
    while (depth > 0) {
        bool descend = false;
        uint32_t scope = index_die(unit, levels[depth - 1], inlines->info->first_code, &descend);
        if (descend && !flat && depth < MOST_NESTING &&
            dwarf_child(&levels[depth - 1].die, &levels[depth].die) == 0) {
            levels[depth++].scope = scope;
            continue;
        }
        while (depth > 0 && dwarf_siblingof(&levels[depth - 1].die, &levels[depth - 1].die) != 0)
            depth--;
    }
    if (!flat)
        number_nameless_classes(unit);
    symbol_table_sort(&unit->functions, 0);
    unit->indexed = true;
}

static struct unit *unit_at(struct inlines *inlines, uint32_t index)
{
    if (!inlines->units.items[index]->indexed)
        index_unit(inlines, index);
    return inlines->units.items[index];
}

/* Naming */

/* The DIE that declares a function, which stands in its class or namespace. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    for (int i = 0; i < MOST_REFERENCES && step_to_declaration(&die);)
        i++;
    return die;
}

/* Only a mangled one: in C it would be an alias such as "__GI_memcpy". */
static const char *linkage_name(Dwarf_Die die)
{
    const char *name = text_of(die, DW_AT_linkage_name);
    name = name ? name : text_of(die, DW_AT_MIPS_linkage_name);
    return span_starts(span_of(name), "_Z") || span_starts(span_of(name), "_R") ? name : NULL;
}

static int compare_to_scope(const void *key, const void *scope)
{
    return COMPARE(key_of(key), key_of(&((const struct scope *)scope)->die));
}

/* The scope around a declaration, or NULL. */
static const struct scope *scope_around(struct inlines *inlines, Dwarf_Die *die)
{
    Dwarf_Die top;
    if (!dwarf_diecu(die, &top, NULL, NULL) || is_c(&top))
        return NULL;
    const struct unit *unit = unit_at(inlines, add_unit(inlines, &top));
    const struct scope *own =
        unit->scopes.count
            ? bsearch(die, unit->scopes.items, unit->scopes.count, sizeof *own, compare_to_scope)
            : NULL;
    return own && own->parent != NO_ID ? &unit->scopes.items[own->parent] : NULL;
}

/* Appends the name that a scope has by itself. Returns whether that is qualified already. */
static bool append_own_name(struct buffer *out, struct scope scope)
{
    const char *mangled =
        dwarf_tag(&scope.die) == DW_TAG_subprogram ? linkage_name(scope.die) : NULL;
    const char *name = text_of(scope.die, DW_AT_name);
    if (mangled)
        demangle_append(out, mangled);
    else if (name)
        buffer_add(out, name);
    else if (scope.ordinal)
        buffer_printf(out, "{lambda#%u}", scope.ordinal);
    else if (dwarf_tag(&scope.die) == DW_TAG_namespace)
        buffer_add(out, "(anonymous namespace)");
    return mangled != NULL;
}

/* GCC gives no linkage name to what is local to a file, so that is named after its scopes. */
static void append_name(struct buffer *out, struct inlines *inlines, Dwarf_Die function)
{
    struct buffer part = {0};
    struct scope scope = {function, NO_ID, 0};
    for (int depth = 0; depth < MOST_NESTING; depth++) {
        part.length = 0;
        bool whole = append_own_name(&part, scope);
        if (part.length == 0)
            break;
        buffer_add(&part, out->length ? "::" : "");
        buffer_splice(out, 0, 0, buffer_span(&part));
        Dwarf_Die declaration = declaration_of(scope.die);
        const struct scope *outer = whole ? NULL : scope_around(inlines, &declaration);
        if (!outer)
            break;
        scope = *outer;
    }
    buffer_free(&part);
}

static struct span name_of(struct inlines *inlines, Dwarf_Die call)
{
    Dwarf_Die function;
    if (!follow(&call, DW_AT_abstract_origin, &function))
        return SPAN("");
    uint32_t id = id_map_get(&inlines->name_of, 0, key_of(&function));
    if (id == NO_ID) {
        struct buffer name = {0};
        append_name(&name, inlines, function);
        id = strings_intern(&inlines->names, buffer_span(&name));
        id_map_set(&inlines->name_of, 0, key_of(&function), id);
        buffer_free(&name);
    }
    return strings_text(&inlines->names, id);
}

/* Searching */

/* Moves `die` to its block or inlined call that holds the address. */
static bool step_inward(Dwarf_Die *die, uint64_t address)
{
    Dwarf_Die child;
    for (int end = dwarf_child(die, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
             tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
            dwarf_haspc(&child, address) > 0) {
            *die = child;
            return true;
        }
    }
    return false;
}

static bool is_older(const struct symbol *a, const struct symbol *b)
{
    return a->order < b->order;
}

/* A walk inwards through the calls that are inlined at an address. */
struct descent {
    struct inlines *inlines;
    uint64_t address;
    struct unit *unit;
    Dwarf_Die die;
    Dwarf_Die caller;
    int steps_left;
};

/* False if no unit holds the address. */
static bool begin_descent(struct descent *descent, struct inlines *inlines, uint64_t address)
{
    if (!inlines->listed)
        list_units(inlines);
    /* Each unit that uses a template claims its code, and the linker keeps that of the first. */
    const struct symbol *range = symbol_table_find(&inlines->ranges, address, is_older);
    Dwarf_Die top;
    if (!range || !dwarf_offdie(inlines->info->dwarf, inlines->offsets.items[range->flags], &top))
        return false;
    struct unit *unit = unit_at(inlines, add_unit(inlines, &top));
    const struct symbol *function = symbol_table_find(&unit->functions, address, symbol_is_newer);
    *descent = (struct descent){.inlines = inlines, .address = address, .unit = unit};
    if (function && file_guard_holds(&unit->split_file)) {
        descent->die = unit->scopes.items[function->flags].die;
        descent->caller = declaration_of(descent->die);
        descent->steps_left = MOST_NESTING;
    }
    return true;
}

/* Moves to the next call that gets a frame, and returns its name; empty after the last. */
static struct span next_call(struct descent *descent)
{
    while (descent->steps_left-- > 0 && step_inward(&descent->die, descent->address)) {
        if (dwarf_tag(&descent->die) != DW_TAG_inlined_subroutine)
            continue;
        /* GCC describes a function that it has split or cloned as inlined into itself. */
        Dwarf_Die callee = declaration_of(descent->die);
        bool is_itself = key_of(&callee) == key_of(&descent->caller);
        struct span name = is_itself ? SPAN("") : name_of(descent->inlines, descent->die);
        descent->caller = callee;
        if (name.length && file_guard_holds(&descent->unit->split_file))
            return name;
    }
    return SPAN("");
}

void inlines_find(struct inlines *inlines, uint64_t address, struct name_list *out)
{
    struct descent descent;
    if (!begin_descent(&descent, inlines, address))
        return;
    for (struct span name; (name = next_call(&descent)).length;)
        ARRAY_PUSH(*out, name);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

static struct line_row row_at(const struct debug_info *info, struct unit *unit, uint64_t address)
{
    if (!unit->has_lines && dwarf_hasattr(&unit->die, DW_AT_stmt_list))
        line_program_run(&unit->lines,
                         span_from(info->lines, (size_t)number_of(&unit->die, DW_AT_stmt_list)),
                         info->first_code);
    unit->has_lines = true;
    const struct line_row *row = line_program_find(&unit->lines, address);
    return row ? *row : (struct line_row){.file = NO_ID};
}

uint32_t inlines_find_line(struct inlines *inlines, uint64_t address, uint32_t depth,
                           struct buffer *path)
{
    struct descent descent;
    if (!begin_descent(&descent, inlines, address))
        return 0;
    bool calls = true;
    for (uint32_t i = 0; i <= depth && calls; i++)
        calls = next_call(&descent).length > 0;

    struct line_row row =
        calls ? (struct line_row){.file = (uint32_t)number_of(&descent.die, DW_AT_call_file),
                                  .line = (uint32_t)number_of(&descent.die, DW_AT_call_line)}
              : row_at(inlines->info, descent.unit, address);
    Dwarf_Files *files = NULL;
    const char *file = dwarf_getsrcfiles(&descent.unit->die, &files, NULL) == 0
                           ? dwarf_filesrc(files, row.file, NULL, NULL)
                           : NULL;
    append_path(path, descent.unit->die, span_of(file));
    return file && row.line <= INT32_MAX ? row.line : 0;
}

void inlines_free(struct inlines *inlines)
{
    for (size_t i = 0; i < inlines->units.count; i++) {
        ARRAY_FREE(inlines->units.items[i]->scopes);
        symbol_table_free(&inlines->units.items[i]->functions);
        line_program_free(&inlines->units.items[i]->lines);
        file_guard_close(&inlines->units.items[i]->split_file);
        free(inlines->units.items[i]);
    }
    ARRAY_FREE(inlines->units);
    ARRAY_FREE(inlines->offsets);
    symbol_table_free(&inlines->ranges);
    id_map_free(&inlines->unit_of);
    id_map_free(&inlines->name_of);
    strings_free(&inlines->names);
}
