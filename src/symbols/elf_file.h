/* An open ELF file. Nothing in it is trusted. */
#ifndef NCFLAME_SYMBOLS_ELF_FILE_H
#define NCFLAME_SYMBOLS_ELF_FILE_H

#include <gelf.h>

#include "base/system/file.h"
#include "base/system/file_guard.h"
#include "symbols/build_id.h"

/* All zeros is no file, which the functions below treat as an empty one. */
struct elf_file {
    Elf *elf;
    struct buffer image; /* its bytes, unless they are mapped */
    struct file_guard guard;
    struct buffer path;
    uint16_t machine;
    struct build_id id; /* the GNU one */
    struct stat status;
    uint32_t generation; /* of its inode; 0 if not known */
    bool is_undated; /* it is a copy that has lost the date of a build which has been replaced */
};

/* False for anything but a whole ELF file. */
bool elf_file_open(struct elf_file *file, const char *path);

/* The same for an open file, which stays open. */
bool elf_file_open_fd(struct elf_file *file, int fd);

/* This process's own vdso. */
bool elf_file_open_vdso(struct elf_file *file);

/* The MiniDebugInfo in `outer`: a compressed file with the symbols that .dynsym lacks. */
bool elf_file_open_embedded(struct elf_file *file, const struct elf_file *outer);

void elf_file_close(struct elf_file *file);

/* Whether it has been overwritten since it was opened, so that what is read of it means nothing. */
static inline bool elf_file_has_changed(const struct elf_file *file)
{
    return !file_guard_holds(&file->guard);
}

/* Its GNU build id, or else one that stands in for that: made from Go's, or from its content. */
struct build_id elf_file_identity(const struct elf_file *file);

bool elf_file_has_id(const struct elf_file *file, struct build_id id);

/* Writes its bytes and its time of modification. On failure errno tells why. */
bool elf_file_copy(const struct elf_file *file, int fd);

struct span elf_file_bytes(const struct elf_file *file);

/* The section of this name, if it has content; otherwise NULL. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

bool elf_file_is_go(const struct elf_file *file);

/* Its bytes as they are stored. `section` may be NULL. */
struct span elf_section_bytes(Elf_Scn *section);

/* The address that the file gives to the byte at `offset`. False if no segment holds it. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);

#endif
