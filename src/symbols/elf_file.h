/* An open ELF file. Nothing in it is trusted. */
#ifndef NCFLAME_SYMBOLS_ELF_FILE_H
#define NCFLAME_SYMBOLS_ELF_FILE_H

#include <gelf.h>

#include "base/file.h"
#include "symbols/build_id.h"

/* All zeros is no file, which the functions below treat as an empty one. */
struct elf_file {
    Elf *elf;
    struct buffer image; /* its bytes, unless they are mapped */
    uint16_t machine;
    struct build_id id;
    struct stat status;
    uint32_t generation; /* of its inode; 0 if not known */
};

bool elf_file_open(struct elf_file *file, const char *path);

/* This process's own vdso. */
bool elf_file_open_vdso(struct elf_file *file);

/* The MiniDebugInfo in `outer`: a compressed file with the symbols that .dynsym lacks. */
bool elf_file_open_embedded(struct elf_file *file, const struct elf_file *outer);

void elf_file_close(struct elf_file *file);

struct span elf_file_bytes(const struct elf_file *file);

/* The section of this name, if it has content; otherwise NULL. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* Its bytes as they are stored. `section` may be NULL. */
struct span elf_section_bytes(Elf_Scn *section);

/* The address that the file gives to the byte at `offset`. False if no segment holds it. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);

#endif
