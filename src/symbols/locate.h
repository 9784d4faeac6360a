/* Finds the file that a process had mapped, and its debug file. A file in doubt is not used. */
#ifndef NCFLAME_SYMBOLS_LOCATE_H
#define NCFLAME_SYMBOLS_LOCATE_H

#include "model/module.h"
#include "symbols/elf_file.h"
#include "symbols/origin.h"

/* What a recording says of a mapped file. What it does not say is 0. */
struct mapped_file {
    const char *path;
    struct build_id id;
    uint64_t inode;
    uint64_t generation;
    int64_t modified;  /* in nanoseconds since 1970 */
    bool was_replaced; /* before anything was noted that could tell it from its successor */
    int32_t pid;       /* of a process that mapped it */
};

/* A linker's new file often gets the old one's number, but never its generation. */
bool mapped_file_has_inode(const struct mapped_file *mapped, const struct elf_file *file);

/* When the file at its path was modified, if that has its inode's number; otherwise 0. */
int64_t mapped_file_modified(const struct mapped_file *mapped);

/* Leaves `file` closed unless the result is MODULE_FOUND. */
enum module_state locate_program(struct elf_file *file, const struct mapped_file *mapped,
                                 const struct origin *origin);

/* `is_64_bit` tells which of the kernel's two it is. */
enum module_state locate_vdso(struct elf_file *file, struct build_id id, bool is_64_bit,
                              const struct origin *origin);

/* The separate debug file of `program`, which was at `path`. */
bool locate_debug_file(struct elf_file *file, const struct elf_file *program, const char *path,
                       const struct origin *origin);

/* What a debug file says of another that it needs. */
struct linked_file {
    struct span path; /* may be relative to that debug file */
    struct build_id id;
    bool (*matches)(const struct elf_file *file, struct build_id id);
};

/* `from` is the file with the link, and `program` the recorded path of what that describes. */
bool locate_linked_file(struct elf_file *file, struct linked_file link, const struct elf_file *from,
                        const char *program, const struct origin *origin);

/* The file with this id: in a folder of debug files, or else at `path`, which may be NULL. */
bool locate_by_id(struct elf_file *file, struct build_id id, const char *path,
                  const struct origin *origin);

#endif
