/*
 * Takes back the entries that stand in for nothing. A library that is opened later may bring its
 * own operator new, and must get that, as it would without this one.
 */
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/system/remote.h"
#include "record/heap/shim/entries.h"

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

/* glibc has relocated the address, and musl has not. */
static void *own_table(ElfW(Sxword) tag)
{
    uintptr_t base = (uintptr_t)&own_header;
    const ElfW(Dyn) *entry = _DYNAMIC;
    while (entry->d_tag != tag)
        entry++;
    return remote_pointer(entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0));
}

/* The symbols lie in the first segment, which on some processors holds the code too. */
static bool allow_writing(bool allows)
{
    const ElfW(Phdr) *segment = remote_pointer((uintptr_t)&own_header + own_header.e_phoff);
    while (segment->p_type != PT_LOAD)
        segment++;
    int rights = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) | (allows ? PROT_WRITE : 0);
    return syscall(SYS_mprotect, &own_header, (size_t)segment->p_memsz, rights) == 0;
}

/* The loaders pass over a symbol whose value is 0. */
void withdraw_lone_entries(void)
{
    ElfW(Sym) *symbols = own_table(DT_SYMTAB);
    const char *names = own_table(DT_STRTAB);
    const ElfW(Word) *hash = own_table(DT_HASH); /* its second word is the number of symbols */
    if (!allow_writing(true))
        return;
    for (ElfW(Word) i = 0; i < hash[1]; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_name &&
            !dlsym(RTLD_NEXT, names + symbols[i].st_name))
            symbols[i].st_value = 0;
    }
    allow_writing(false);
}
