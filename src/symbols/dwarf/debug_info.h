/* The DWARF of a file, opened for libdw: inflated, and with what dwz moved out of it. */
#ifndef NCFLAME_SYMBOLS_DWARF_DEBUG_INFO_H
#define NCFLAME_SYMBOLS_DWARF_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "base/memory.h"
#include "symbols/elf_file.h"
#include "symbols/origin.h"

/* All zeros is none. */
struct debug_info {
    Dwarf *dwarf;
    struct span lines;   /* the section .debug_line */
    struct span aranges; /* and .debug_aranges */
    uint64_t first_code; /* anything said of a lower address is of code that the linker dropped */
    struct elf_file supplement;
    Dwarf *supplement_dwarf;
    ARRAY(void *) inflated; /* sections */
    struct buffer missing;  /* the path of a file that it refers to in vain */
};

/* Whether the file has a section such as ".debug_info", compressed or not. */
bool debug_section_exists(const struct elf_file *file, const char *name);

/*
 * `program` is the recorded path of what the file describes. This inflates the sections that
 * lookups use, which is most of what a debug file costs.
 */
void debug_info_open(struct debug_info *info, const struct elf_file *file, const char *program,
                     const struct origin *origin);

/* Close the file afterwards. */
void debug_info_close(struct debug_info *info);

#endif
